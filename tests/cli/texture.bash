# Runs the Python on standard input, with all of tests/tools/texture_kit.py at hand.
check() {
    PYTHONPATH="$REPO/tests/tools" OPENBLAS_NUM_THREADS=1 \
        "$PYTHON" -B -c "from texture_kit import *"$'\n'"$(cat)"
}
