// Fails the type check if the JavaScript client is not all that api.d.ts declares.

import type * as declared from "./hotcold_clients/page/client/api.js";
import * as built from "./hotcold_clients/page/client/hotcold.js";

built satisfies typeof declared;
