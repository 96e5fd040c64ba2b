#!/bin/sh
# Lints and type-checks the JavaScript. Without npm it is skipped, but in CI that is a failure.
set -eu

if ! command -v npm >/dev/null; then
    echo "npm is not installed, so the JavaScript was not checked." >&2
    [ -z "${CI:-}" ]
    exit
fi

cd clients
if ! cmp -s package-lock.json node_modules/.installed; then
    npm ci --no-audit --no-fund
    cp package-lock.json node_modules/.installed
fi
npm run check

# Biome reads no file above its configuration, so the benchmark gets the same style by flags.
cd ../bench/peers
../../clients/node_modules/.bin/biome ci --indent-style=space --line-width=100 ./*.js
