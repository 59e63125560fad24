package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/weft/weft/functions/crossplane"
	"github.com/weft/weft/functions/engines"
)

// newRegistry returns the metrics of the process, the cache and the workers.
func newRegistry(fn *crossplane.Function, both *engines.Engines) *prometheus.Registry {
	r := prometheus.NewRegistry()
	r.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	var labels prometheus.Labels
	gauge := func(name, help string, read func() int64) {
		r.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_function_" + name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) }))
	}
	counter := func(name, help string, read func() int64) {
		r.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "weft_function_" + name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) }))
	}
	counter("cache_hits_total", "Calls answered from the cache.", func() int64 { return fn.CacheStats().Hits })
	counter("cache_misses_total", "Calls that the cache could not answer.", func() int64 { return fn.CacheStats().Misses })
	gauge("cache_entries", "Replies in the cache.", func() int64 { return fn.CacheStats().Entries })
	gauge("cache_bytes", "Size of the cache.", func() int64 { return fn.CacheStats().Bytes })
	for _, lang := range engines.Languages {
		labels = prometheus.Labels{"language": lang.Name}
		e := both.For(lang)
		gauge("workers", "Worker processes.", func() int64 { return int64(len(e.Stats().PIDs)) })
		gauge("workers_busy", "Workers that are in a call.", func() int64 { return int64(e.Stats().Busy) })
		counter("workers_started_total", "Workers started.", func() int64 { return e.Stats().Started })
		counter("workers_failed_total", "Workers that crashed or were killed at a limit.", func() int64 { return e.Stats().Failed })
	}
	return r
}
