package server

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/weft/weft/internal/worker"
)

type (
	body   = map[string]any
	record struct{ bytes.Buffer }
)

func (*record) Close() error { return nil }

func TestProtocol(t *testing.T) {
	created := []any{createResponse, body{"requestId": 1, "evaluatorId": 7}}
	done := []any{evaluateResponse, body{"requestId": 2, "evaluatorId": 7, "result": []byte("\xa2ok")}}
	asks := func(code, evaluator int, uri string) []any {
		return []any{code, body{"requestId": 0, "evaluatorId": evaluator, "uri": uri}}
	}
	for name, c := range map[string]struct {
		script [][]any
		// want has the log, the outcome, and then what was sent after the two requests.
		want []string
	}{
		"UnknownMessage": {
			[][]any{{0x7f, body{"error": 1}}, created, {0x7e, []int{1}}, done},
			[]string{"ok <nil>"},
		},
		"RepeatedResponses": {
			[][]any{{evaluateResponse, body{"requestId": 0, "evaluatorId": 7, "error": "old"}}, created, created, done},
			[]string{"ok <nil>"},
		},
		"OtherEvaluator": {
			[][]any{created, {logMessage, body{"evaluatorId": 6, "message": "theirs"}}, asks(moduleRequest, 6, "a"), {logMessage, body{"evaluatorId": 7, "level": 1, "message": "ours"}}, done},
			[]string{"true ours", "ok <nil>"},
		},
		"EmptyContents": {
			[][]any{created, asks(moduleRequest, 7, "empty"), asks(resourceRequest, 7, "a"), done},
			[]string{"ok <nil>", "0x29 map[contents: evaluatorId:7 requestId:0]", "0x27 map[contents:[] evaluatorId:7 requestId:0]"},
		},
		"Refusals": {
			[][]any{created, asks(moduleRequest, 7, "a"), asks(listResourcesRequest, 7, "a"), asks(listModulesRequest, 7, "a"), done},
			[]string{
				"ok <nil>", "0x29 map[error:no evaluatorId:7 requestId:0]",
				"0x2b map[error:this cannot be listed evaluatorId:7 requestId:0]", "0x2d map[error:this cannot be listed evaluatorId:7 requestId:0]",
			},
		},
		"EmptyError": {
			[][]any{created, {evaluateResponse, body{"requestId": 2, "evaluatorId": 7, "error": ""}}},
			[]string{" pkl gave no result, and did not say why", "0x22 map[evaluatorId:7]"},
		},
		"NoEvaluator": {
			[][]any{{createResponse, body{"requestId": 1, "error": ""}}},
			[]string{" pkl made no evaluator, and did not say why"},
		},
		"EndOfStream": {[][]any{created}, []string{" the connection to the worker broke: EOF"}},
	} {
		t.Run(name, func(t *testing.T) {
			var script bytes.Buffer
			for _, m := range c.script {
				if err := msgpack.NewEncoder(&script).Encode(m); err != nil {
					t.Fatal(err)
				}
			}
			var got []string
			sent := &record{}
			s := &Server{process: &worker.Process{In: sent}, decoder: msgpack.NewDecoder(&script)}
			text, err := s.Evaluate(Call{
				Key:      "key",
				Log:      func(warning bool, message, _ string) { got = append(got, fmt.Sprint(warning, " ", message)) },
				Resource: func(string) []byte { return nil },
				Module: func(uri string) (string, error) {
					if uri == "empty" {
						return "", nil
					}
					return "", errors.New("no")
				},
			})
			got = append(got, fmt.Sprint(text, " ", err))
			for decoder := msgpack.NewDecoder(sent); sent.Len() > 0; {
				m, err := decoder.DecodeSlice()
				if err != nil {
					t.Fatal(err)
				}
				if code := fmt.Sprintf("%#x", m[0]); code != "0x20" && code != "0x23" {
					got = append(got, fmt.Sprint(code, " ", m[1]))
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
