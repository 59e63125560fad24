pod: {any: [1]}
