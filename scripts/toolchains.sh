# shellcheck shell=bash
# Sourced after cross.sh: installs into build-deps/ the tools that only conda-forge has in a recent enough version.

EMSCRIPTEN=$DEPS/emscripten
PYTHON_TOOLS=$DEPS/python
# shellcheck disable=SC2034
PYTHON_TOOL_PACKAGES=$PYTHON_TOOLS/lib/python3.12/site-packages

# install_from_conda_forge FOLDER PACKAGE...
install_from_conda_forge() {
    local folder=$1 wanted="${*:2}"
    [ "$(cat "$folder/installed.txt" 2>/dev/null)" != "$wanted" ] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "error: this needs $wanted from conda-forge, which micromamba installs;" \
            "put micromamba on the path, and run this again" >&2
        return 1
    fi
    echo "Installing $wanted"
    rm -rf "$folder"
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "${@:2}"
    echo "$wanted" >"$folder/installed.txt"
}

install_emscripten() {
    install_from_conda_forge "$EMSCRIPTEN" emscripten=4.0.9
    # Only its headers are used.
    install_from_conda_forge "$DEPS/highway" libhwy=1.3.0
}

# With NumPy, this is also the later Python that the wheel is tested on.
install_python_tools() {
    install_from_conda_forge "$PYTHON_TOOLS" python=3.12 nanobind=2.12 scikit-build-core=1.1 numpy
}

with_emscripten() {
    PATH=$EMSCRIPTEN/bin:$PATH "$@"
}
