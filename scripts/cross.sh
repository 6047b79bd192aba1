# shellcheck shell=bash
# Sourced after packages.sh: fetches into build-deps/ what builds for other systems need. The system's own lists of
# packages are left as they are.

DEPS=$PWD/build-deps
# shellcheck disable=SC2034
MINGW_PACKAGES=(g++-mingw-w64-x86-64-posix)
# Source packages that cmake/bundled/ compiles.
BUNDLED_SOURCES=(assimp draco fmtlib libdeflate meshoptimizer pugixml simdjson zlib)
# Libraries that are only headers, the same for every processor: each package, and its names in /usr/include.
declare -A BUNDLED_HEADERS=([libcli11-dev]=CLI [libglm-dev]=glm [libhwy-dev]=hwy [libspdlog-dev]=spdlog [libstb-dev]=stb
    [libfast-float-dev]=fast_float [libutfcpp-dev]='utf8 utf8.h' [libxxhash-dev]=xxhash.h [nlohmann-json3-dev]=nlohmann)

# private_apt ARCHITECTURE ARGUMENT...: apt-get on the system's Debian mirror, with its sources and nothing installed.
private_apt() {
    local state=$DEPS/apt-$1 architecture=$1 release mirror
    local apt=(apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
        -o Dir::State="$state" -o Dir::State::status=/dev/null -o Dir::Cache="$state" -o Debug::NoLocking=1
        -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" -o APT::Sandbox::User="$(id -un)")
    if [ ! -f "$state/updated" ]; then
        release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
        # shellcheck disable=SC2016
        mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
        mkdir -p "$state"/{lists,archives}/partial
        printf "%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s $release main\n" \
            deb "${mirror:=http://deb.debian.org/debian}" deb-src "$mirror" >"$state/sources.list"
        "${apt[@]}" update --error-on=any
        touch "$state/updated"
    fi
    "${apt[@]}" "${@:2}"
}

# link_headers FOLDER NAME...: a cross compiler must not see all of /usr/include.
link_headers() {
    local folder=$1 name
    mkdir -p "$folder"
    # shellcheck disable=SC2068
    for name in ${@:2} ${BUNDLED_HEADERS[@]}; do ln -sfn "/usr/include/$name" "$folder/$name"; done
}

fetch_bundle() {
    local name download=$DEPS/download
    install_packages g++ cmake ninja-build dpkg-dev ca-certificates "${!BUNDLED_HEADERS[@]}" "$@"
    install_node
    link_headers "$DEPS/include"
    for name in "${BUNDLED_SOURCES[@]}"; do
        [ ! -d "$DEPS/source/$name" ] || continue
        echo "Fetching the source of $name"
        rm -rf "$download"
        mkdir -p "$download" "$DEPS/source"
        (cd "$download" && private_apt "$(dpkg --print-architecture)" source --only-source "$name" >/dev/null)
        mv "$download"/*/ "$DEPS/source/$name"
        rm -r "$download"
    done
}
