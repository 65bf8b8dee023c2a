#!/bin/sh
# Double-click this file to open the workbook.

trap : INT  # Ctrl+C is for the workbook, which then exits normally

exit_after_enter() {
    printf 'Press Enter to close this window. '
    read -r _
    exit 1
}

# The pinned libraries are built for Python 3.15, so it is preferred to a newer one.
for python in python3.15 python3 python \
    /Library/Frameworks/Python.framework/Versions/*/bin/python3 /opt/homebrew/bin/python3 /usr/local/bin/python3; do
    # Apple's /usr/bin/python3 is too old, and running it may ask to install Xcode's tools.
    if [ "$(command -v "$python")" = /usr/bin/python3 ] && [ -d /System/Library ]; then
        continue
    fi
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 15))' </dev/null >/dev/null 2>&1; then
        "$python" "$(dirname "$0")/start.py" "$@" || exit_after_enter
        exit 0
    fi
done
echo "The workbook needs Python 3.15 or newer."
echo "Install it from https://www.python.org/downloads/ and then double-click this file again."
exit_after_enter
