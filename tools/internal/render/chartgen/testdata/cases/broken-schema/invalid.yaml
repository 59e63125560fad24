count: [a]
