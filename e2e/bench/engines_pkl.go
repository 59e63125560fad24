package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	pklgo "github.com/apple/pkl-go/pkl"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/pkl"
)

const pklApp = `import "pkl:json"
import "models/api/apps/v1/Deployment.pkl"
import "models/api/core/v1/ConfigMap.pkl"
import "models/api/core/v1/Service.pkl"
import "models/weft.pkl"

local xr = new json.Parser {}.parse(read("crossplane:request")).oxr
local app = new Mapping<String, String> { ["app"] = xr.metadata.name }

output = weft.stream(List(
  new Deployment {
    metadata { name = xr.metadata.name; labels = app }
    spec {
      replicas = xr.spec.replicas
      selector { matchLabels = app }
      template {
        metadata { labels = app }
        spec {
          containers {
            new {
              name = "app"
              image = xr.spec.image
              ports { new { containerPort = 8080 } }
              envFrom { new { configMapRef { name = xr.metadata.name } } }
              resources { limits { ["cpu"] = "500m"; ["memory"] = "128Mi" } }
            }
          }
        }
      }
    }
  },
  new Service {
    metadata { name = xr.metadata.name }
    spec { selector = app; ports { new { port = 80; targetPort = 8080 } } }
  },
  new ConfigMap {
    metadata { name = xr.metadata.name }
    data { ["REGION"] = xr.spec.region }
  }
))
`

// pklEngine gives a lower ratio on an overloaded machine. Much of a warm call is pkl's
// compiler, for which the native pkl takes no options.
func pklEngine(ctx context.Context, e env) (_ []result, err error) {
	command, err := testenv.FindProgram("pkl")
	if err != nil {
		return nil, err
	}
	models, err := e.importPackage(ctx, "pkl", "k8s:1.34")
	if err != nil {
		return nil, err
	}
	main := filepath.Join(filepath.Dir(models), "main.pkl")
	if err := os.WriteFile(main, []byte(pklApp), 0o600); err != nil {
		return nil, err
	}
	if err := os.Setenv("PKL_EXEC", command); err != nil {
		return nil, err
	}
	weft, stock := pkl.New(engine.Config{}), &stockPkl{manager: pklgo.NewEvaluatorManagerWithCommand([]string{command}), file: main}
	defer func() { err = errors.Join(err, weft.Close(), stock.manager.Close()) }()

	r, err := race{
		what: "Pkl: Deployment, Service and ConfigMap", limit: 5,
		weft: engineContender(weft, func(n int) engine.Request {
			return engine.Request{File: main, Resources: map[string]func() ([]byte, error){
				"crossplane:request": func() ([]byte, error) { return []byte(kclParams(n)), nil },
			}}
		}),
		stock: contender{call: stock.call, pids: func() []int { return childrenExcept(weft.Stats().PIDs) }},
	}.run(ctx)
	if err != nil {
		return nil, err
	}
	return []result{r}, nil
}

// A stockPkl makes an evaluator for each call, on one process that stays.
type stockPkl struct {
	manager pklgo.EvaluatorManager
	file    string
	recent  []pklgo.Evaluator
}

func (s *stockPkl) call(ctx context.Context, n int) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	evaluator, err := s.manager.NewEvaluator(ctx, pklgo.PreconfiguredOptions, pklgo.WithResourceReader(requestReader(kclParams(n))))
	if evaluator == nil {
		return "", fmt.Errorf("pkl-go made no evaluator: %w", errors.Join(err, ctx.Err()))
	}
	// Pkl-go hangs if pkl repeats a response to an evaluator that is closed, so each is closed late.
	if s.recent = append(s.recent, evaluator); len(s.recent) > 4 {
		err, s.recent = s.recent[0].Close(), s.recent[1:]
	}
	text, errEvaluate := evaluator.EvaluateOutputText(ctx, pklgo.FileSource(s.file))
	return text, errors.Join(err, errEvaluate)
}

// A requestReader answers crossplane:request with its own text.
type requestReader string

func (requestReader) Scheme() string                                    { return "crossplane" }
func (requestReader) IsGlobbable() bool                                 { return false }
func (requestReader) HasHierarchicalUris() bool                         { return false }
func (requestReader) ListElements(url.URL) ([]pklgo.PathElement, error) { return nil, nil }
func (r requestReader) Read(url.URL) ([]byte, error)                    { return []byte(r), nil }

// childrenExcept finds the process that pkl-go does not name.
func childrenExcept(known []int) []int {
	return slices.DeleteFunc(children(os.Getpid()), func(pid int) bool { return slices.Contains(known, pid) })
}

// withChildren adds to workers the processes that they run, as a Pkl worker does pkl.
func withChildren(workers []int) []int { return append(children(workers...), workers...) }

func children(parents ...int) []int {
	var pids []int
	for _, parent := range parents {
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // The pattern is well formed.
		for _, name := range lists {
			data, _ := os.ReadFile(name) // A thread may have ended.
			for field := range strings.FieldsSeq(string(data)) {
				pid, _ := strconv.Atoi(field)
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
