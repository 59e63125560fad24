package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
)

// builtinKinds loads the largest everyday kind from the closed archive of the default minor, against
// parsing the server's OpenAPI 2 document into the type that kustomize uses.
func builtinKinds(ctx context.Context, _ env) ([]result, error) {
	swagger, err := servedSwagger(ctx)
	if err != nil {
		return nil, err
	}
	root, err := testenv.FindRoot()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(root, "schemas", "builtin")
	files, err := os.ReadDir(filepath.Join(dir, "data"))
	if err != nil {
		return nil, err
	}
	var size int64
	for _, file := range files {
		info, err := file.Info()
		if err != nil {
			return nil, err
		}
		size += info.Size()
	}
	base, errBase := os.ReadFile(filepath.Join(dir, builtin.FileName(builtin.Base, false)))
	patch, errPatch := os.ReadFile(filepath.Join(dir, builtin.FileName(builtin.Default, false)))
	if err := errors.Join(errBase, errPatch); err != nil {
		return nil, err
	}
	whole, errWhole := medianTime(15, func() error { return json.Unmarshal(swagger, new(spec.Swagger)) })
	one, errOne := medianTime(101, func() error {
		a, err := archive.Open(base, patch)
		if err == nil {
			_, err = a.Kind("apps/v1", "Deployment")
		}
		return err
	})
	return []result{
		{what: "built-in: less time for Deployment than for the whole document", value: float64(whole) / float64(one), unit: "x", bound: atLeast, limit: 20,
			detail: fmt.Sprintf("%s against %s for %.1f MB", one.Round(10*time.Microsecond), whole.Round(time.Millisecond), float64(len(swagger))/1e6)},
		{what: "built-in: embedded size", value: float64(size) / 1e6, unit: " MB", bound: under, limit: 4},
	}, errors.Join(errWhole, errOne)
}

func medianTime(runs int, work func() error) (time.Duration, error) {
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	return median(times), nil
}

func servedSwagger(ctx context.Context) (data []byte, err error) {
	etcd, errEtcd := testenv.FindProgram("etcd")
	server, errServer := testenv.FindProgram("kube-apiserver")
	if err := errors.Join(errEtcd, errServer); err != nil {
		return nil, err
	}
	c, err := cluster.Start(ctx, cluster.Options{Etcd: etcd, APIServer: server})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	client, err := rest.HTTPClientFor(c.Config())
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.Config().Host+"/openapi/v2", http.NoBody)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", resp.Status)
	}
	return io.ReadAll(resp.Body)
}
