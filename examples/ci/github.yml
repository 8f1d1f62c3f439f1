# Cooks assets/ on four runners into an S3 bucket, then bundles it. Copy it to .github/workflows/.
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

jobs:
  # One binary for every job, so that all of them have one fingerprint.
  tool:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make -C tools/ke-assets deps all
      - uses: actions/upload-artifact@v4
        with:
          name: ke-assets
          path: tools/ke-assets/build/ke-assets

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
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          name: ke-assets
      - name: Install the tool's libraries
        run: make -C tools/ke-assets deps && chmod +x ke-assets
      - name: Cook a share
        run: ./ke-assets cook assets --shard "$SHARD" --remote "$REMOTE" --remote-write
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          AWS_ACCESS_KEY_ID: ${{ secrets.CACHE_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.CACHE_SECRET_ACCESS_KEY }}

  # It also runs after a failed shard: it cooks what is missing, and reports every bad asset.
  bundle:
    needs: [tool, cook]
    if: ${{ !cancelled() && needs.tool.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          submodules: true
      - uses: actions/download-artifact@v4
        with:
          name: ke-assets
      - name: Install the tool's libraries
        run: make -C tools/ke-assets deps && chmod +x ke-assets
      - name: Bundle
        run: >-
          ./ke-assets bundle assets -o cooked --remote "$REMOTE" --remote-write
          --warnings-as-errors --trace trace.json
        env:
          AWS_ACCESS_KEY_ID: ${{ secrets.CACHE_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.CACHE_SECRET_ACCESS_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: bundles
          path: |
            cooked/*.keb
            trace.json
