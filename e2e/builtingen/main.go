// Builtingen writes the archives of schemas/builtin from real API servers. Run it
// as "go tool mage generate:builtin", which fetches them.
//
// Its arguments are the path of etcd, and then that of each kube-apiserver.
// That of builtin.Base must come before those of later minors.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/weft/weft/e2e/cluster"
	"github.com/weft/weft/schemas"
	"github.com/weft/weft/schemas/archive"
	"github.com/weft/weft/schemas/builtin"
	"github.com/weft/weft/schemas/source"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: builtingen ETCD KUBE-APISERVER...")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	for _, server := range os.Args[2:] {
		err = errors.Join(err, generate(ctx, cluster.Options{Etcd: os.Args[1], APIServer: server}))
	}
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func generate(ctx context.Context, opts cluster.Options) (err error) {
	c, err := cluster.Start(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	if err := os.Setenv("KUBECONFIG", c.Kubeconfig()); err != nil {
		return err
	}
	catalog, warnings, err := source.Open(ctx, []string{source.ClusterPrefix}, source.Options{})
	if err := errors.Join(err, warnings.Err()); err != nil {
		return err
	}
	var kinds []*schemas.Kind
	for _, id := range catalog.List() {
		kinds = append(kinds, catalog.Builtin(id)[0])
	}
	// A server adds these two groups to its index a moment after it is ready.
	for _, name := range []string{"APIService", "CustomResourceDefinition"} {
		if !slices.ContainsFunc(kinds, func(k *schemas.Kind) bool { return k.Name == name }) {
			return fmt.Errorf("the server for %s has not yet published %s; run this again", catalog.ClusterMinor, name)
		}
	}
	for _, described := range []bool{true, false} {
		data, err := archive.Encode(kinds, archive.Options{Descriptions: described, Uncompressed: !described})
		if err == nil && builtin.IsPatch(catalog.ClusterMinor) {
			var base []byte
			if base, err = os.ReadFile(path(builtin.Base, described)); err == nil {
				data, err = archive.Patch(base, data)
			}
		}
		if err != nil {
			return err
		}
		name := path(catalog.ClusterMinor, described)
		if err := os.WriteFile(name, data, 0o666); err != nil {
			return err
		}
		fmt.Printf("%s: %d kinds, %d bytes\n", name, len(kinds), len(data))
	}
	return nil
}

func path(minor string, described bool) string {
	return filepath.Join("schemas", "builtin", builtin.FileName(minor, described))
}
