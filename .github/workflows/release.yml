# Builds the npm packages for each platform. A tag such as v0.2.0 also publishes them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest image decides which glibc the packages need. npm/platform.cjs names it.
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PLATFORM: ${{ matrix.platform }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      # The benchmark and the tests build only on Linux.
      - run: cargo build --release --workspace --locked --exclude skillmap-bench --exclude skillmap-tests
      - run: node npm/pack.js "target/release/skillmap$SUFFIX" dist "$PLATFORM"
      - name: Try the command, the library and a plugin
        run: |
          mkdir -p ../trial/skills/hello && cp dist/*.tgz ../trial && cd ../trial
          printf -- '---\nname: hello\ndescription: Say hello.\n---\nHello.\n' > skills/hello/SKILL.md
          echo '{ "scripts": { "test": "true" } }' > package.json
          echo 'scanners.package-scripts.library = "skillmap:package-scripts"' > skills.toml
          npm install ./*.tgz
          npx skillmap show script-test
          node -e 'require("skillmap").loadSkills("skills").then(({ skills }) => assert.equal(skills.length, 1))'
      - run: node npm/pack.js "target/release/skillmap$SUFFIX" dist "$PLATFORM" --registry
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: dist/*.tgz

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v7
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - name: Publish each platform, and then the package that depends on them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          version=${GITHUB_REF_NAME#v}
          for platform in */; do
            npm publish "./${platform}skillmap-${platform%/}-$version.tgz"
          done
          npm publish "./linux-x64/skillmap-$version.tgz"
