package project

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/weft/weft/gen"
	"github.com/weft/weft/internal/document"
	"github.com/weft/weft/internal/fetch"
	"github.com/weft/weft/tools/internal/render/helm"
)

// referredFile returns where a chart's package keeps a document that its values schema refers to.
func referredFile(pin digest.Digest) string { return path.Join("refs", pin.Encoded()+".json") }

// pinReferred fetches what a chart's values schemas refer to, and returns the pins and the
// copies for its package. A document that was never pinned may be out of reach, since
// a program can do without the check, or switch off the subchart.
func (plan *Plan) pinReferred(ctx context.Context, c Chart, chart *helm.Chart, anew bool) (pins map[string]string, files []gen.File, err error) {
	p, folder := plan.project, c.Folder()
	old, client := p.Lock.Packages[folder].Sources, plan.client(folder, c.Login, c.Repository)
	pins = map[string]string{}
	copies := map[string][]byte{}
	chart.Download = func(ctx context.Context, address string) ([]byte, error) {
		key := fetch.PinKey(address)
		if pin := pins[key]; pin != "" {
			return copies[pin], nil
		}
		wanted := old[key]
		if anew {
			wanted = ""
		}
		data, pin, failure := p.referred(ctx, client, chart.Ref, folder, address, wanted)
		switch {
		case failure != nil && old[key] != "":
			err = errors.Join(err, fmt.Errorf("cannot fetch %s, to which its values schema refers: %w", fetch.Redact(address), failure))
			return nil, failure
		case failure != nil:
			plan.Warnings.Addf(c.written.Pos(), c.Name, "cannot fetch %s, without which a render cannot check the chart's values: %v", fetch.Redact(address), failure)
			return nil, failure
		case old[key] != "" && old[key] != pin.String():
			plan.Moved = append(plan.Moved, fmt.Sprintf("%s: %.19s to %.19s", key, old[key], pin))
		}
		if copies[pin.String()] == nil {
			files = append(files, gen.File{Path: referredFile(pin), Data: data})
		}
		pins[key], copies[pin.String()] = pin.String(), data
		return data, nil
	}
	chart.Referred(ctx)
	return pins, files, errors.Join(err, ctx.Err())
}

// download returns how a render gets what a values schema refers to: by the pins of the
// chart's package, if it has one, or else as any other thing that a program fetches.
func (p *Project) download(client fetch.Client, ref helm.Ref, folder string) helm.Download {
	return func(ctx context.Context, address string) ([]byte, error) {
		key := fetch.PinKey(address)
		if pin := p.Lock.Packages[folder].Sources[key]; pin != "" {
			data, _, err := p.referred(ctx, client, ref, folder, address, pin)
			return data, err
		}
		data, pin, err := p.referred(ctx, client, ref, "", address, p.Lock.Pin(key))
		if err == nil {
			p.Lock.SetPin(key, pin.String())
		} else if folder != "" {
			err = fmt.Errorf("%w; weft generate keeps a copy in the project", err)
		}
		return data, err
	}
}

// referred returns a document from the package at a folder if that has it, and otherwise fetches it.
func (p *Project) referred(ctx context.Context, client fetch.Client, ref helm.Ref, folder, address, pin string) ([]byte, digest.Digest, error) {
	if pinned, err := fetch.ParseDigest(pin); err == nil && folder != "" {
		kept := regularFile(p.path(path.Join(folder, referredFile(pinned))))
		// git may have changed its line ends, either way.
		bare := bytes.ReplaceAll(kept, []byte("\r\n"), []byte("\n"))
		for _, data := range [][]byte{kept, bare, bytes.ReplaceAll(bare, []byte("\n"), []byte("\r\n"))} {
			if pinned.Algorithm().FromBytes(data) == pinned {
				return data, pinned, nil
			}
		}
	}
	if strings.Contains(ref.Repository, "://") {
		if err := client.AdmitFrom(address, ref.Repository); err != nil {
			return nil, "", err
		}
	}
	client.Options.MaxBytes = document.MaxBytes
	file, err := client.Download(ctx, address, pin)
	if err != nil {
		return nil, "", err
	}
	data, err := os.ReadFile(file.Path)
	if err == nil && !json.Valid(data) {
		err = errors.New("it is not JSON")
	}
	return data, file.Digest, err
}
