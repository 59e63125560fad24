"""Works on the text of paths, with the API of kclipper's filepath package. No file is opened."""
import kcl_plugin.filepath as host

# Returns a path's last element.
base = lambda path: str -> str {
    host.base(path)
}

# Returns a path without doubled separators, and with . and .. worked out.
clean = lambda path: str -> str {
    host.clean(path)
}

# Returns a clean path without its last element.
dir = lambda path: str -> str {
    host.dir(path)
}

# Returns the last element from its last dot on, or "".
ext = lambda path: str -> str {
    host.ext(path)
}

# Returns one clean path made of several.
join = lambda paths: [str] -> str {
    host.join(paths)
}

# Returns what comes up to the last separator, and what follows it.
split = lambda path: str -> [str] {
    host.split(path)
}
