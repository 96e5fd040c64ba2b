#!/bin/sh
# Installs those of the named programs that are missing, from the system's package manager.
# It says what it will run before it runs it, and exits 1 if a program is still missing.
set -u

have() {
    for name; do
        command -v "$name" >/dev/null && return
    done
    return 1
}

present() {
    case $1 in
        redis-server) have redis-server valkey-server ;;
        chromium) have chromium-headless-shell chromium chromium-browser google-chrome ;;
        firefox) have firefox firefox-esr ;;
        # Debian keeps it off the PATH.
        postgres) have postgres /usr/lib/postgresql/*/bin/postgres ;;
        *) have "$1" ;;
    esac
}

# The packages that may have a program, in the order to try them.
packages() {
    case $manager:$1 in
        apt-get:redis-server) echo redis-server ;;
        dnf:redis-server | pacman:redis-server) echo valkey redis ;;
        *:redis-server) echo redis ;;
        brew:node | brew:npm) echo node ;;
        *:node) echo nodejs ;;
        brew:chromium | brew:systemd-analyze | apk:systemd-analyze) ;;
        *:systemd-analyze) echo systemd ;;
        apt-get:chromium) echo chromium-headless-shell chromium ;;
        brew:firefox | brew:WebKitWebDriver | brew:Xvfb) ;;
        apt-get:firefox) echo firefox-esr firefox ;;
        apt-get:WebKitWebDriver) echo webkit2gtk-driver webkitgtk-webdriver ;;
        *:WebKitWebDriver) ;;
        dnf:Xvfb) echo xorg-x11-server-Xvfb ;;
        pacman:Xvfb) echo xorg-server-xvfb ;;
        *:Xvfb) echo xvfb ;;
        apt-get:faketime) echo faketime ;;
        *:faketime) echo libfaketime ;;
        dnf:postgres) echo postgresql-server ;;
        *:postgres) echo postgresql ;;
        *) echo "$1" ;;
    esac
}

# Sets `manager`, its `install` command, and the `sudo` that goes before it.
find_manager() {
    sudo=
    for manager in apt-get dnf pacman apk brew ""; do
        have "$manager" && break
    done
    case $manager in
        apt-get) install="env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends" ;;
        dnf) install="dnf install -q -y" ;;
        pacman) install="pacman -S --needed --noconfirm" ;;
        apk) install="apk add --no-cache" ;;
        brew) install="brew install" && return ;;
        *) obstacle="none of apt-get, dnf, pacman, apk and brew is here" && return 1 ;;
    esac
    [ "$(id -u)" = 0 ] && return
    have sudo || { obstacle="that takes root, and there is no sudo" && return 1; }
    # With no terminal, nobody can type a password.
    if [ -t 0 ]; then sudo="sudo "; else sudo="sudo -n "; fi
}

# Debian and Ubuntu start a server's service as they install it. The other systems do not.
brings_service() {
    case $manager:$1 in
        apt-get:redis-server | apt-get:nginx | apt-get:caddy | apt-get:postgresql) ;;
        *) return 1 ;;
    esac
}

# shellcheck disable=SC2086 # `sudo` and `install` are commands with their arguments.
install_package() {
    echo "$program is missing. Installing it with: $sudo$install $1"
    if brings_service "$1"; then
        echo "The package starts a $1 service. hotcold needs only the program, so that will be turned off."
    fi
    if [ "$manager" = apt-get ] && [ -z "$updated" ]; then
        updated=yes
        ${sudo}apt-get update -qq
    fi
    $sudo$install "$1" || return
    brings_service "$1" || return 0
    { ${sudo}systemctl disable --quiet "$1" && ${sudo}systemctl stop "$1"; } >/dev/null 2>&1 ||
        echo "systemctl could not turn it off. If it runs: sudo service $1 stop; sudo update-rc.d $1 disable"
}

status=0
updated=
for program; do
    present "$program" && continue
    if find_manager; then
        obstacle="$manager did not provide it"
        for package in $(packages "$program"); do
            install_package "$package" && break
        done
    fi
    if ! present "$program"; then
        echo "Could not install $program: $obstacle." >&2
        status=1
    fi
done
exit $status
