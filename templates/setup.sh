#!/bin/sh
# Gradescope runs this once, to build the image.
set -e
need() { command -v "$1" >/dev/null || { apt-get update && apt-get install -y "$2"; }; }
need python3 python3
# Add a line such as `need node nodejs` for each further language.

python3 -c 'import sys; sys.exit("Python 3.8 is needed: choose a newer base image" if sys.version_info < (3, 8) else 0)'
cd "$(dirname "$0")"
chmod +x hanoi hanoi-portable
[ ! -d lib ] || chmod +x lib/*
./hanoi --version 2>/dev/null || ./hanoi-portable --version
