package publish

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/internal/disk"

	"github.com/weft/weft/pkl"
)

// projectTimeout limits the evaluation of one PklProject.
const projectTimeout = time.Minute

//go:embed project.pkl
var describer string

// A pklProject is what project.pkl says of a project, or else of a remote dependency.
type pklProject struct {
	File    string `json:"file"`
	Package struct {
		pklDetails
		Name    string   `json:"name"`
		Version string   `json:"version"`
		BaseURI string   `json:"baseUri"`
		ZipURL  string   `json:"packageZipUrl"`
		Exclude []string `json:"exclude"`
	} `json:"package"`
	Dependencies map[string]pklProject `json:"dependencies"`

	pklDependency

	// imported are the modules that the project which depends on this one imports.
	imported []string
}

// pklDetails go from a project to its metadata as they are.
type pklDetails struct {
	SourceCodeURLScheme string   `json:"sourceCodeUrlScheme,omitempty"`
	SourceCode          string   `json:"sourceCode,omitempty"`
	Documentation       string   `json:"documentation,omitempty"`
	License             string   `json:"license,omitempty"`
	LicenseText         string   `json:"licenseText,omitempty"`
	Authors             []string `json:"authors,omitempty"`
	IssueTracker        string   `json:"issueTracker,omitempty"`
	Description         string   `json:"description,omitempty"`
}

type pklDependency struct {
	URI       string       `json:"uri"`
	Checksums pklChecksums `json:"checksums"`
}

type pklChecksums struct {
	SHA256 string `json:"sha256"`
}

// loadProject evaluates the PklProject in dir. A folder without one is a project that says nothing.
func loadProject(ctx context.Context, dir string) (pklProject, error) {
	place := filepath.Join(disk.Real(dir), pklManifest)
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(place), "/")}
	project := pklProject{File: uri.String(), Dependencies: map[string]pklProject{}}
	if _, err := os.Stat(place); errors.Is(err, fs.ErrNotExist) {
		return project, nil
	}
	program, err := pkl.Find()
	if err != nil {
		return project, err
	}
	ctx, cancel := context.WithTimeout(ctx, projectTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "eval", "--no-project", "-")
	// In a URI, quotes and backslashes are escaped, so it is a valid string.
	cmd.Stdin = strings.NewReader(describer + `output { text = textOf(import("` + project.File + `")) }`)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	text, err := cmd.Output()
	if err != nil {
		return project, fmt.Errorf("cannot evaluate %s: %w\n%s", filepath.Join(dir, pklManifest), errors.Join(ctx.Err(), err), bytes.TrimSpace(stderr.Bytes()))
	}
	return project, json.Unmarshal(text, &project)
}

// folder returns where a project is on this machine.
func (p pklProject) folder() (string, error) {
	name, isFile := pkl.PathOf(p.File)
	if !isFile {
		return "", fmt.Errorf("%s is not a project on this machine", shown(p.File))
	}
	return filepath.Dir(name), nil
}
