# Flux fills in a variable in braces, and Kustomize one in parentheses.
hasVariable = lambda text: str -> bool {
    "$" + "{" in text or "$(" in text
}

isHostOrWildcard = lambda text: str -> bool {
    len(text) <= 253 and isLongName(text.removeprefix("*."))
}

isPortName = lambda text: str -> bool {
    len(text) <= 15 and isShortName(text) and "--" not in text and text.strip("0123456789-") != ""
}

isConfigKey = lambda text: str -> bool {
    len(text) <= 253 and isConfigKeyText(text)
}

isResourceName = lambda text: str -> bool {
    text in ["cpu", "memory", "ephemeral-storage"] or ((text.startswith("hugepages-") or "/" in text) and isQualifiedName(text))
}

isAbsolutePath = lambda text: str -> bool {
    text.startswith("/")
}

isDirectPath = lambda text: str -> bool {
    text != "" and ".." not in text.split("/")
}

isRelativePath = lambda text: str -> bool {
    isDirectPath(text) and not isAbsolutePath(text)
}

isFilePath = lambda text: str -> bool {
    isRelativePath(text) and not text.startswith("..")
}
