# What the scripts in this folder share. Each takes a cargo profile as its one argument.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tests/setup.sh

profile=${1:-release}
target=${CARGO_TARGET_DIR:-target}
# Cargo calls the dev profile's folder debug.
profile_folder=$target/${profile/#dev/debug}
dist=$profile_folder/dist
mkdir -p "$dist"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
