count: 2
