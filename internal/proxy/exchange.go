package proxy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

// silenceTime is how long a server without a timeout may show no progress.
const silenceTime = 5 * time.Minute

// lastWordsTime is how long the answer to a cancelled call is still listened for.
const lastWordsTime = 3 * time.Second

// An exchange is one request to a server. It runs apart from the call that
// began it, because a server that asks the person a question outlasts that call.
type exchange struct {
	recording
	token     string // for its progress
	client    tool.Client
	cancel    context.CancelFunc
	progress  chan *mcp.ProgressNotificationParams
	questions chan question
	done      chan struct{}
	err       error // set before done is closed

	// These belong to the server's mutex.
	asking    bool // a question of its own is with the person
	abandoned bool // it was cancelled, so the server may not be done with it
}

type exchangeKey struct{}

// A sender makes the request on a session.
type sender func(ctx context.Context, session *mcp.ClientSession, progressToken string) error

func (s *Server) begin(ctx context.Context, client tool.Client, send sender) *exchange {
	e := &exchange{
		token: rand.Text(), client: client,
		progress: make(chan *mcp.ProgressNotificationParams, 1), questions: make(chan question), done: make(chan struct{}),
	}
	ctx, e.cancel = context.WithCancel(context.WithValue(e.attach(context.WithoutCancel(ctx)), exchangeKey{}, e))
	s.mu.Lock()
	s.exchanges[e.token] = e
	s.mu.Unlock()
	background.Go(func() {
		defer close(e.done)
		defer e.cancel()
		defer background.Recover(s.pool.options.Log, &e.err)
		e.err = s.send(ctx, e, send)
		s.forget(e, ctx.Err() != nil)
	})
	return e
}

// send makes the request. It is repeated only if the server cannot have acted on it, and then on a new session.
func (s *Server) send(ctx context.Context, e *exchange, send sender) error {
	session, err := s.connected(ctx, nil)
	if err != nil {
		return err
	}
	err = send(ctx, session, e.token)
	delivered, sessionGone := e.fate()
	closed := errors.Is(err, mcp.ErrConnectionClosed) || errors.Is(err, mcp.ErrSessionMissing)
	if !delivered && (sessionGone || closed) {
		s.renew(session)
		session, err = s.connected(ctx, session)
		if err != nil {
			return err
		}
		err = send(ctx, session, e.token)
	}
	switch result, refusal := e.answer(); {
	case refusal != nil:
		return s.hideIn(refusal)
	case err == nil, result != nil && !asksForInput(result): // the SDK may have failed on a result that its types cannot hold
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrSignIn), errors.Is(err, ErrNoRenewal):
		s.note(unwrapURL(err))
		return fmt.Errorf("the call did not run: the server %s did nothing, because %s", s.Name, s.secrets.Text(unwrapURL(err).Error()))
	}
	err = fmt.Errorf("the connection to the server %s failed (%s); the call may have taken effect, and was not repeated",
		s.Name, s.secrets.Text(err.Error()))
	s.note(err)
	return err
}

// unwrapURL leaves out the method and address that the SDK and net/http put before a transport's error.
func unwrapURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

func asksForInput(result []byte) bool {
	var fields struct{ ResultType string }
	return json.Unmarshal(result, &fields) == nil && fields.ResultType == "input_required"
}

// await passes progress on until the exchange ends, or until the server has a question.
// A *jsonrpc.Error is the server's own.
func (s *Server) await(ctx context.Context, e *exchange) (*question, error) {
	timeout := cmp.Or(s.Timeout, silenceTime)
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for {
		select {
		case <-e.done:
			return nil, e.err
		case q := <-e.questions:
			return &q, nil
		case p := <-e.progress:
			if s.Timeout == 0 {
				timer.Reset(timeout)
			}
			tool.Progress(ctx, p.Progress, p.Total, p.Message)
		case <-ctx.Done():
			e.cancel()
			return nil, tool.WithCause(ctx, ctx.Err())
		case <-timer.C:
			e.cancel()
			err := fmt.Errorf("the server %s did not answer within %v (its timeout), so the call was cancelled; it may be partly done",
				s.Name, timeout)
			s.note(err)
			return nil, err
		}
	}
}

type lastWordsKey struct{}

// WithLastWords is for a caller who still wants the result of a call after cancelling it.
func WithLastWords(ctx context.Context) context.Context {
	return context.WithValue(ctx, lastWordsKey{}, true)
}

// awaitLastWords reports whether a child answers a call that was cancelled. Ours do, with what a command had printed by then.
func (s *Server) awaitLastWords(e *exchange) bool {
	for deadline := time.Now().Add(lastWordsTime); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		result, refusal := e.answer()
		if delivered, _ := e.fate(); result != nil || refusal != nil || !delivered || s.life.Err() != nil {
			return result != nil
		}
	}
	return false
}

// hearProgress never waits. The SDK would queue all later notifications without bound meanwhile.
func (s *Server) hearProgress(_ context.Context, request *mcp.ProgressNotificationClientRequest) {
	if request.Params == nil {
		return
	}
	token, _ := request.Params.ProgressToken.(string)
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.exchanges[token]; e != nil {
		select {
		case e.progress <- request.Params:
		default:
		}
	}
}

// Request makes a request that is no tool call, within the server's timeout. The result is a copy, without secrets.
func Request[Result any](ctx context.Context, s *Server, send func(context.Context, *mcp.ClientSession) (*Result, error)) (*Result, error) {
	var result *Result
	e := s.begin(ctx, tool.Client{}, func(ctx context.Context, session *mcp.ClientSession, _ string) (err error) {
		result, err = send(ctx, session)
		return err
	})
	if _, err := s.await(ctx, e); err != nil {
		return nil, err
	}
	if result == nil {
		return nil, fmt.Errorf("the reply of the server %s is malformed", s.Name)
	}
	tree := jsontree.From(result)
	s.secrets.Tree(tree)
	if meta := tree.Get("_meta"); meta != nil {
		tree.Set("_meta", passedMeta(meta))
	}
	copied := new(Result)
	return copied, json.Unmarshal(tree.JSON(), copied)
}

func (s *Server) hideIn(refusal *jsonrpc.Error) *jsonrpc.Error {
	hidden := &jsonrpc.Error{Code: refusal.Code, Message: s.secrets.Text(refusal.Message)}
	if data, err := jsontree.Parse(refusal.Data); err == nil {
		s.secrets.Tree(data)
		hidden.Data = data.JSON()
	}
	return hidden
}
