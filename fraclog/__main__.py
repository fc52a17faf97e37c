"""`python -m fraclog` is the same as `fraclog`."""

from fraclog.shell.main import main

if __name__ == "__main__":
    main(prog_name="fraclog")
