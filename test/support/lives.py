"""A life that is small enough to write out."""


def tiny_life():
    def owns(role, color):
        means = {"act": "own", "what": f"{color} mug", "owner": role}
        return {"say": f"The {color} mug is mine.", "by": role, "means": means}

    mugs = {f"{c} mug": {"kind": "mug", "color": c, "at": "shelf"} for c in ("red", "blue")}
    means = {"act": "fetch", "what": "mug", "owner": "child"}
    return {
        "format": 1,
        "id": "tiny",
        "family": "life",
        "house": {"rooms": {"hall": ["shelf"], "study": ["desk"]}},
        "objects": mugs | {"kettle": {"at": "outside"}},
        "context": [
            {"day": 1, "time": "8:00"} | owns("child", "red"),
            owns("guest", "blue"),
            {"day": 2, "time": "09:05", "someone_moves": "kettle", "to": "desk"},
            {"go": "study"},
            {"someone_moves": "kettle", "to": "outside"},
        ],
        "queries": [
            {
                "id": "whose",
                "family": "finding",
                "ability": "whose",
                "variant": "which one",
                "day": 3,
                "say": [{"say": "Bring me the child's mug.", "means": means}],
                "evidence": {"channel": "heard", "steps": [0], "rivals": [1]},
                "expect": {"held": "red mug"},
            }
        ],
    }
