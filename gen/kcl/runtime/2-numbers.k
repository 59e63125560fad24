# float() fails at infinity, which arithmetic can yield.
toDouble = lambda value: any -> float {
    value if typeof(value) == "float" else float(value)
}

parseFloat = lambda text: str -> float {
    float(text)
}

isInt32 = lambda value: any -> bool {
    value >= -2147483648 and value <= 2147483647
}

isFloat32 = lambda value: any -> bool {
    abs(toDouble(value)) < float("3.4028235677973366e38")
}

# As the API server has it: an integer is divided by the factor's whole part,
# and any other quotient may be off by a part in a billion.
isMultiple = lambda value: any, factor: any -> bool {
    whole = int(factor)
    times = 1 / factor * value if factor < 1 else value / factor
    (whole > 0 and int(value) % whole == 0) if isInteger(value) else (abs(times) < 9007199254740992 and abs(times - round(times)) <= 0.000000001 * abs(round(times)))
}

canAdd = lambda a: int, b: int -> bool {
    a <= 9223372036854775807 - b if b >= 0 else a >= -9223372036854775807 - 1 - b
}

canSubtract = lambda a: int, b: int -> bool {
    a >= -9223372036854775807 - 1 + b if b >= 0 else a <= 9223372036854775807 + b
}

canDivide = lambda a: int, b: int -> bool {
    b != 0 and (b != -1 or a >= -9223372036854775807)
}

# CEL truncates where KCL rounds down.
quotient = lambda a: int, b: int -> int {
    a // b + (1 if a % b != 0 and (a < 0) != (b < 0) else 0)
}

remainder = lambda a: int, b: int -> int {
    a - quotient(a, b) * b
}

canMultiply = lambda a: int, b: int -> bool {
    limit = 9223372036854775807 if (a < 0) == (b < 0) else -9223372036854775807 - 1
    a == 0 or b == 0 or (canDivide(a, b) if b == -1 else a <= quotient(limit, b) if a > 0 else a >= quotient(limit, b))
}

ratio = lambda a: any, b: any -> float {
    a / b
}
