# shellcheck shell=bash
# Sourced by the other scripts: what they need from Debian or Ubuntu, and how it is installed.

LIBRARY_PACKAGES=(libassimp-dev libcli11-dev libdeflate-dev libdraco-dev libfmt-dev libglm-dev libhwy-dev
    libmeshoptimizer-dev libpugixml-dev libsimdjson-dev libspdlog-dev libstb-dev libutfcpp-dev libxxhash-dev
    nlohmann-json3-dev zlib1g-dev)

# Installs those of the named packages that are missing, through sudo unless this is root.
install_packages() {
    local missing=() package as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "error: these scripts install packages with apt-get; elsewhere, see docs/building.md" >&2
        return 1
    fi
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
    install_packages g++ cmake ninja-build "${LIBRARY_PACKAGES[@]}" "$@"
}

install_node() {
    command -v npm >/dev/null || install_packages nodejs npm
}

build_program() {
    install_build_packages ca-certificates
    install_node
    # A build that is there keeps its options.
    [ -f build/build.ninja ] || cmake --preset default -DRIGBAKE_BUILD_TESTS=OFF --log-level=WARNING
    cmake --build --preset default --target rigbake
}

# What the preview's tests and linters need.
install_web_packages() {
    install_node
    cmp -s web/package-lock.json web/node_modules/installed.json && return
    (cd web && npm ci --ignore-scripts --no-audit --no-fund && cp package-lock.json node_modules/installed.json)
}
