anything: {at: all}
