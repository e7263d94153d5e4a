"""`python -m frontend.cli` is `orbweb`, for a subprocess that cannot count on the PATH."""

from frontend.cli import main

if __name__ == "__main__":
    main(prog_name="orbweb")
