# Cooks assets/ on four runners into an S3 bucket, then bundles it on Linux and on Windows.
# Copy it to .github/workflows/.
name: Assets

# Whoever can write to the cache is trusted, so pull requests do not run this.
on:
  push:
    branches: [main]

permissions:
  contents: read

env:
  REMOTE: s3://${{ vars.CACHE_BUCKET }}/ke-assets
  AWS_REGION: ${{ vars.CACHE_REGION }}

defaults:
  run:
    shell: bash

jobs:
  # Both tools come from one release of Debian, so that they have the same library versions.
  tool:
    runs-on: ubuntu-24.04
    container: debian:12
    strategy:
      matrix:
        include:
          - system: Linux
            goal: portable
            unpack: tar -xzf tools/ke-assets/build/ke-assets-*.tar.gz
          - system: Windows
            goal: windows
            unpack: unzip -q tools/ke-assets/build/windows/ke-assets-*.zip
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git make unzip zstd
      - uses: actions/checkout@v4
        with:
          submodules: true
      - id: version
        run: echo "commit=$(git -c safe.directory="$PWD" rev-parse HEAD:tools/ke-assets)" >>"$GITHUB_OUTPUT"
      - id: built
        uses: actions/cache@v4
        with:
          path: tool
          key: ke-assets-${{ matrix.system }}-${{ steps.version.outputs.commit }}
      - if: steps.built.outputs.cache-hit != 'true'
        run: |
          make -C tools/ke-assets deps ${{ matrix.goal }}
          ${{ matrix.unpack }}
          mv ke-assets-*/ tool
      - uses: actions/upload-artifact@v4
        with:
          name: ke-assets-${{ matrix.system }}
          path: tool

  cook:
    needs: tool
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/download-artifact@v4
        with:
          name: ke-assets-${{ runner.os }}
          path: tool
      # An artifact does not keep its files' modes.
      - run: chmod +x tool/bin/*
      - name: Cook a share
        run: tool/bin/ke-assets cook assets --shard "$SHARD" --remote "$REMOTE" --remote-write
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          AWS_ACCESS_KEY_ID: ${{ secrets.CACHE_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.CACHE_SECRET_ACCESS_KEY }}

  # It also runs after a failed shard: it cooks what is missing, and reports every bad asset.
  bundle:
    needs: [tool, cook]
    if: ${{ !cancelled() && needs.tool.result == 'success' }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      # On Windows, git would change the ends of lines, and so the files that are shipped as they are.
      - run: git config --global core.autocrlf false; git config --global core.eol lf
      - uses: actions/checkout@v4
        with:
          lfs: true
      - uses: actions/download-artifact@v4
        with:
          name: ke-assets-${{ runner.os }}
          path: tool
      - run: chmod +x tool/bin/*
      - name: Bundle
        run: >-
          tool/bin/ke-assets bundle assets -o cooked --remote "$REMOTE" --remote-write
          --warnings-as-errors --trace trace.json
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.CACHE_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.CACHE_SECRET_ACCESS_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: bundles-${{ runner.os }}
          path: |
            cooked/*.keb
            trace.json
