// Tells apart names that look the same. It mirrors `told_apart` in rules/identity/names.py, since
// a replay from a file has no server to ask. A test holds the two together.

// Each group is a Latin letter or sign, and then the characters that pass for it.
const TWINS = `
AΑАᎪꓮ BꞴΒВᏴꓐ CСᏟꓚ DᎠꓓ EΕЕᎬꓰ FꞘϜꓝ GԌᏀᏳꓖ HΗНᎻꓧ JꞲͿЈᎫꓙ KΚКᏦꓗ LᏞꓡ MΜϺМᎷꓟ
NΝꓠ O0ΟОՕꓳ PΡРᏢꓑ RƦᎡᏒꓣ SЅՏᏕᏚꓢ TΤТᎢꓔ UՍꓴ VѴᏙꓦ WԜᎳᏔꓪ XꞳΧХꓫ YΥУҮᎩᎽꓬ ZΖᏃꓜ
aɑαа bƄЬᏏ cᴄсꮯ dԁᏧꓒ eꬲеҽ fꬵꞙẝք gɡᶃƍց hһհᏂ iıɪɩιіꙇӏꭵᎥ jϳј lI1|ƖǀΙІӀꓲ
nոռ oᴏᴑꬽοσоօ pρр qԛգզ rꭇꭈᴦгꮁ sꜱƽѕꮪ uꞟᴜꭎꭒʋυս vᴠνѵꮩ wɯᴡѡԝաꮃ xх yɣᶌʏỿꭚγуү
zᴢꮓ '\`‘’ʼ′ -‐‒–−`;

export const AS_LATIN = Object.fromEntries(
  TWINS.trim()
    .split(/\s/)
    .flatMap(([latin, ...twins]) => twins.map((twin) => [twin, latin])),
);

/** The same for any two names that a reader would take for each other. @param {string} name */
function look(name) {
  const plain = name.replace(/\p{Default_Ignorable_Code_Point}/gu, "").normalize("NFKD");
  const latin = [...plain].map((letter) => AS_LATIN[letter] ?? letter).join("");
  return latin.replace(/( \((you|bot|ghost)\))+$/, "");
}

/** Each name, numbered if it looks like an earlier one. @param {string[]} names */
export function toldApart(names) {
  const taken = new Set();
  return names.map((name) => {
    let label = name;
    for (let number = 2; taken.has(look(label)); number++) label = `${name} (${number})`;
    taken.add(look(label));
    return label;
  });
}
