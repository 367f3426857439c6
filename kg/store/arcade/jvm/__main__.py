import sys

if __name__ == "__main__":
    # JPype imports NumPy if it can, which every cold query would wait for.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    from kg.store.arcade.jvm.calls import answer

    answer(sys.argv[1:])
