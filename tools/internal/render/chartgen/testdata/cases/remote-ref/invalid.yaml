count: a
