"""Types in the style of the generated ones, for programs made at random."""
import regex

schema Box:
    r"""A box, with "quotes", a # and a ${dollar}."""
    kind: "Box" = "Box"
    meta?: Meta
    size?: int # A comment with 'a quote.
    $type?: str
    "max-age"?: int
    @deprecated(reason="gone", strict=True)
    old?: int
    @deprecated(strict=False)
    aged?: int
    lid?: Lid
    parts?: [Part]
    byName?: {str:Part}
    either?: Left | Right
    many?: [Left] | [Right]
    counted?: Counted
    free?: any

    check:
        size > 0 if size not in [None, Undefined], "size: must be at least 1"
        regex.match(meta.id, r"^[a-z]*$") if meta not in [None, Undefined] and meta.id not in [None, Undefined], "meta.id: must match ^[a-z]*$"
        meta.zone != "bad" if meta and meta.zone, 'meta.zone: is "bad"'
        None not in parts if parts not in [None, Undefined], "parts: must not hold None"
        isunique([p.id for p in parts]) if parts not in [None, Undefined], "parts: must differ"
        len([k for k in counted]) > 1 if counted
        size < lid.width if size and lid and lid.width, "${size} does not fit"

schema Meta:
    id?: str
    zone?: str
    tags?: {str:str}

schema Lid:
    color?: "red" | "blue"
    width?: int

schema Part:
    id: str
    weight?: float
    lid?: Lid

    check:
        weight >= 0 if weight not in [None, Undefined], "weight: must be at least 0"

schema Counted:
    one?: int
    two?: int

schema Left:
    id?: str
    size?: int
    side: str = "left"

schema Right:
    [...str]: any

type Alias = Box
type Side = Left | Right

make = lambda given: {str:any} -> Box {
    Box {**given}
}

keys = lambda object {
    [k for k in object]
}

same = lambda value: any -> any {
    value
}
