#!/bin/sh
# Puts this checkout online under systemd, or upgrades it: one node, Caddy and a nightly backup.
# As root, on Debian 12 or later: sh deploy/online/install.sh play.example.org
set -eu

fail() {
    echo "$1" >&2
    exit 1
}

# People paste their domain as a link.
domain=$(printf %s "${1:-}" | tr '[:upper:]' '[:lower:]' | sed -E 's|^ *https?://||; s|[./ ]*$||')
case $domain in
    "" | *[!a-z0-9.-]*) fail "Name the domain that leads to this machine: sh $0 play.example.org" ;;
esac
[ "$(id -u)" = 0 ] || fail "This installs services, so run it as root."
# The package's own Caddyfile serves /usr/share/caddy, and may be replaced. Another site's may not.
if [ -e /etc/caddy/Caddyfile ] && ! grep -qE '^# hotcold:|/usr/share/caddy' /etc/caddy/Caddyfile; then
    fail "/etc/caddy/Caddyfile serves another site. Move it away, and add that site again afterwards."
fi

cd "$(dirname "$0")/../.."
# The user hotcold must be able to read what is installed, whatever root's umask is.
umask 022

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    ca-certificates caddy curl gcc python3-dev python3-venv
sh deploy/setup/programs.sh redis-server
id hotcold >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /var/lib/hotcold --shell /usr/sbin/nologin hotcold

# All that can fail for want of a network happens first, while an older node still serves.
wheels=$(mktemp -d)
trap 'rm -rf "$wheels"' EXIT
python3 -m venv /opt/hotcold
/opt/hotcold/bin/pip wheel --quiet --wheel-dir "$wheels" .

if [ -e /etc/systemd/system/hotcold-backup.service ] && [ -d /var/lib/hotcold/games ]; then
    systemctl start hotcold-backup.service ||
        fail "The backup failed, so nothing was upgraded. See: journalctl -u hotcold-backup"
fi
! systemctl is-active --quiet hotcold@8765 || systemctl stop hotcold@8765
/opt/hotcold/bin/pip install --quiet --no-index --force-reinstall "$wheels"/*.whl

cp deploy/hotcold@.service deploy/online/hotcold-backup.* /etc/systemd/system/
# At an upgrade, the operator may have added to the Caddyfile.
if ! { grep -q '^# hotcold:' /etc/caddy/Caddyfile && grep -qxF "$domain {" /etc/caddy/Caddyfile; }; then
    cp --backup=numbered deploy/online/Caddyfile /etc/caddy/Caddyfile
    sed -i "s/{\$DOMAIN}/$domain/" /etc/caddy/Caddyfile
fi
systemctl daemon-reload
systemctl enable --now hotcold@8765 hotcold-backup.timer caddy
systemctl reload caddy

curl --fail --silent --output /dev/null --noproxy '*' --retry 30 --retry-delay 1 --retry-connrefused \
    http://127.0.0.1:8765/healthz || fail "The node did not start. See: journalctl -u hotcold@8765"
echo "hotcold is at https://$domain/ once Caddy has its certificate. If not: journalctl -u caddy"
