#!/bin/sh
# Gradescope runs this once, to build the image.
set -e

# need COMMAND UBUNTU_PACKAGE FEDORA_PACKAGE installs a command that is missing, and states its version.
need() {
    if command -v "$1" >/dev/null; then
        :
    elif command -v apt-get >/dev/null; then
        apt-get update && apt-get install -y "$2"
    else
        dnf install -y "${3:-$2}"
    fi
    command -v "$1"
    "$1" --version 2>&1 | head -n 1
}
# LANGUAGES
# Add a line such as `need node nodejs` for each further language.

python3 -c 'import sys; sys.exit("Python 3.8 is needed: choose a newer base image" if sys.version_info < (3, 8) else 0)'
cd "$(dirname "$0")"
chmod +x hanoi hanoi-portable
[ ! -d lib ] || chmod +x lib/*
./hanoi --version 2>/dev/null || ./hanoi-portable --version
