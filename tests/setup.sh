# Finds or installs what the tests need. `tests/run` and `.ci/run` source this from the repository's root.

PINECALL_VERSION=0.11.24
NODE_VERSION=20.20.2
APP_NODE_VERSION=22.22.3
ACTIONLINT_VERSION=1.7.12

give_up() {
  echo "$1" >&2
  exit 2
}

# install_package WHAT APT_PACKAGES BREW_ARGUMENTS
install_package() {
  echo "Installing $1" >&2
  if command -v apt-get >/dev/null; then
    local sudo=
    if [ "$(id -u)" != 0 ]; then
      command -v sudo >/dev/null || give_up "$1 is missing. As root, run: apt-get install $2"
      sudo=sudo
    fi
    [ -n "${apt_is_fresh:-}" ] || $sudo apt-get update -qq
    apt_is_fresh=yes
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $2
  elif command -v brew >/dev/null; then
    brew install $3
  else
    give_up "$1 is missing, and there is neither apt-get nor brew. Install it, then run this again."
  fi
}

find_ruby() {
  # Homebrew keeps its Ruby off PATH, and the one that comes with macOS is too old.
  for ruby in "${CUTLINE_RUBY:-ruby}" "$(brew --prefix 2>/dev/null)/opt/ruby/bin/ruby"; do
    if "$ruby" -rminitest -e 'exit Gem::Version.new(RUBY_VERSION) >= Gem::Version.new("3.1")' 2>/dev/null; then
      export CUTLINE_RUBY=$ruby
      return
    fi
  done
  return 1
}

need_ruby() {
  find_ruby || install_package "Ruby 3.1 or later with minitest" "ruby ruby-minitest" ruby
  find_ruby || give_up "The tests need Ruby 3.1 or later with minitest. Name one with CUTLINE_RUBY."
}

find_python() {
  for python in python3 python3.14 python3.13 python3.12 python3.11; do
    "$python" -c 'import ensurepip, sys, venv; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
  done
  return 1
}

# need_venv FOLDER REQUIREMENT…
need_venv() {
  if ! "$1/bin/python" -c 'import pip' 2>/dev/null; then
    find_python || install_package "Python 3.11 or later with venv" "python3 python3-venv" python
    find_python || give_up "The tests need Python 3.11 or later, with its venv module, on PATH."
    "$python" -m venv --clear "$1"
  fi
  "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:2}"
}

has_pinecall() {
  [ "$("$1" -c 'from importlib.metadata import version; print(version("pinecall"))' 2>/dev/null)" = "$PINECALL_VERSION" ]
}

need_pinecall() {
  if ! has_pinecall "${CUTLINE_PYTHON:-}"; then
    export CUTLINE_PYTHON=$PWD/target/venv/bin/python
    has_pinecall "$CUTLINE_PYTHON" || need_venv target/venv "pinecall==$PINECALL_VERSION"
  fi
}

# The providers' own SDKs, in a virtual environment apart from Pinecall's.
need_sdks() {
  need_venv target/sdks anthropic==2.25.0 openai==3.76.1 google-genai==3.12.0 pyyaml==6.0.5
}

# The frameworks whose apps cutline opens, at the versions that its adapters are tested with.
need_frameworks() {
  need_venv target/frameworks \
    'livekit-agents[openai,anthropic,google,silero,turn-detector,deepgram,cartesia]==1.8.9' \
    'pydantic-ai-slim[openai,anthropic,google]==2.84.0' openai-agents==0.30.0 python-dotenv jinja2 \
    'pipecat-ai[anthropic,deepgram,cartesia,websocket]==1.15.0' \
    langchain==1.7.1 langgraph==1.3.6 langchain-openai==1.8.11 langchain-anthropic==1.9.3
}

need_procps() {
  command -v pgrep >/dev/null || install_package "ps and pgrep" procps procps
}

find_node() {
  for node in "${CUTLINE_NODE:-node}" "$PWD/target/nodejs/bin/node"; do
    if "$node" -e 'process.exit(parseInt(process.versions.node) >= 20 ? 0 : 1)' 2>/dev/null; then
      export CUTLINE_NODE=$("$node" -p process.execPath)
      PATH=$(dirname "$CUTLINE_NODE"):$PATH
      command -v npm >/dev/null && return
    fi
  done
  return 1
}

# download_node VERSION FOLDER. Several distributions still ship Node 18, so this takes Node's own build.
download_node() {
  command -v curl >/dev/null || install_package curl "curl ca-certificates" curl
  local system=$(uname -s | tr A-Z a-z) machine=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  local release=${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}/v$1
  echo "Installing Node $1 in $2" >&2
  mkdir -p "$2"
  curl -fsSL "$release/node-v$1-$system-$machine.tar.gz" | tar -xz -C "$2" --strip-components 1
}

need_node() {
  find_node || download_node "$NODE_VERSION" target/nodejs || install_package "Node 20 or later with npm" "nodejs npm" node
  find_node || give_up "The tests need Node 20 or later with npm. Name one with CUTLINE_NODE."
}

find_app_node() {
  for node in "${CUTLINE_APP_NODE:-node}" "$PWD/target/app-nodejs/bin/node"; do
    if "$node" -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null; then
      export CUTLINE_APP_NODE=$("$node" -p process.execPath)
      return
    fi
  done
  return 1
}

# Version 7 of the Vercel AI SDK needs Node 22, and so does Puppeteer. The other tests stay on the Node that they have, which may be 20.
need_app_node() {
  find_app_node && return
  rm -rf target/app-nodejs
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/target/app-nodejs" --channel conda-forge "nodejs=$APP_NODE_VERSION" || true
  fi
  find_app_node || download_node "$APP_NODE_VERSION" target/app-nodejs || true
  find_app_node || give_up "The tests need Node 22 or later. Name one with CUTLINE_APP_NODE."
}

# Installs the packages of tests/packages/package-lock.json in target/packages.
need_packages() {
  need_node
  cmp -s tests/packages/package-lock.json target/packages/installed.json && return
  mkdir -p target/packages
  cp tests/packages/package.json tests/packages/package-lock.json target/packages
  npm ci --prefix target/packages --ignore-scripts --no-audit --no-fund --loglevel error
  cp tests/packages/package-lock.json target/packages/installed.json
}

find_chromium() {
  local apps="/Applications/Chromium.app/Contents/MacOS/Chromium"
  local chrome="/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
  for browser in "${CHROMIUM:-chromium}" chromium-browser google-chrome "$apps" "$chrome"; do
    if command -v "$browser" >/dev/null; then
      export CHROMIUM=$browser
      return
    fi
  done
  return 1
}

need_chromium() {
  find_chromium || install_package Chromium chromium "--cask google-chrome"
  find_chromium || give_up "The tests need Chromium or Chrome. Name one with CHROMIUM."
}

find_firefox() {
  for browser in "${FIREFOX:-firefox-esr}" /Applications/Firefox.app/Contents/MacOS/firefox firefox; do
    # Ubuntu has a `firefox` that only says how to install one.
    if "$browser" --version >/dev/null 2>&1; then
      export FIREFOX=$browser
      return
    fi
  done
  return 1
}

need_firefox() {
  find_firefox || install_package Firefox firefox-esr "--cask firefox" || true
  # Ubuntu's package has this name.
  find_firefox || install_package Firefox firefox "--cask firefox" || true
  find_firefox || give_up "The tests need Firefox. Name one with FIREFOX."
}

download_actionlint() {
  command -v curl >/dev/null || install_package curl "curl ca-certificates" curl
  local system=$(uname -s | tr A-Z a-z) machine=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  local release=https://github.com/rhysd/actionlint/releases/download/v$ACTIONLINT_VERSION
  mkdir -p target/actionlint/bin
  curl -fsSL "$release/actionlint_${ACTIONLINT_VERSION}_${system}_$machine.tar.gz" | tar -xz -C target/actionlint/bin actionlint
}

# Debian has no package of it, so this takes conda-forge's, or without micromamba the makers' own build.
need_actionlint() {
  PATH=$PWD/target/actionlint/bin:$PATH
  command -v actionlint >/dev/null && return
  echo "Installing actionlint $ACTIONLINT_VERSION in target/actionlint" >&2
  rm -rf target/actionlint
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/target/actionlint" --channel conda-forge "actionlint=$ACTIONLINT_VERSION"
  else
    download_actionlint || true
  fi
  command -v actionlint >/dev/null || give_up "actionlint could not be installed. Put it on PATH, then run this again."
}
