#!/bin/sh
# Gradescope runs this once, to build the image. Add nodejs or default-jdk for other languages.
set -e
command -v python3 >/dev/null || { apt-get update && apt-get install -y python3; }
python3 -c 'import sys; sys.exit("Python 3.8 is needed: choose a newer base image" if sys.version_info < (3, 8) else 0)'
cd "$(dirname "$0")"
chmod +x hanoi hanoi-portable
[ ! -d lib ] || chmod +x lib/*
./hanoi --version 2>/dev/null || ./hanoi-portable --version
