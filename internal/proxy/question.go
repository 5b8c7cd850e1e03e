package proxy

import (
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/internal/system/background"
)

// abandonedTime is how long a cancelled request still counts as one that a question may belong to.
const abandonedTime = 10 * time.Second

var (
	errNobodyToAsk = errors.New("the client that made this call cannot ask the person")
	errWhoseCall   = errors.New("calls of several clients are in progress, and the question does not say which it is for; try again")
)

// A question is a server's request to ask the person.
type question struct {
	params   *mcp.ElicitParams
	exchange *exchange
	answer   chan *mcp.ElicitResult
}

func (q *question) forClient(id string) *tool.Question {
	form := jsontree.NewObject().Set("type", jsontree.NewString("object")).Set("properties", jsontree.NewObject())
	if q.params.RequestedSchema != nil {
		form = jsontree.From(q.params.RequestedSchema)
	}
	return &tool.Question{ID: id, Message: q.params.Message, Form: form, URL: q.params.URL, ElicitationID: q.params.ElicitationID}
}

// hearQuestion hands a question to the call that it belongs to, and waits for the answer.
func (s *Server) hearQuestion(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	e, err := s.askerOf(ctx, request.ID)
	if err == nil && (request.Params.URL == "" && !e.client.Forms || request.Params.URL != "" && !e.client.URLs) {
		err = errNobodyToAsk
	}
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: err.Error()}
	}
	s.setAsking(e, true)
	defer s.setAsking(e, false)
	q := question{request.Params, e, make(chan *mcp.ElicitResult, 1)}
	for toCall := e.questions; ; {
		select {
		case toCall <- q:
			toCall = nil
		case answer := <-q.answer:
			return answer, nil
		case <-e.done:
			return &mcp.ElicitResult{Action: tool.Cancel}, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (s *Server) setAsking(e *exchange, asking bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e.asking = asking
}

// askerOf finds the request that a question belongs to. The newer era says so, and so does an HTTP stream.
// Otherwise it is known only while all the requests that could be asking come from one client.
func (s *Server) askerOf(ctx context.Context, question jsonrpc.ID) (*exchange, error) {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return e, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var working, waiting []*exchange
	for _, e := range s.exchanges {
		switch {
		case e.carried(question):
			return e, nil
		case e.asking:
			waiting = append(waiting, e)
		default:
			working = append(working, e)
		}
	}
	// A call that is waiting for one answer is taken to ask no more, unless no other call could be asking.
	if len(working) == 0 {
		working = waiting
	}
	var asker *exchange
	for _, e := range working {
		if e.client.Connection != working[0].client.Connection {
			return nil, errWhoseCall
		}
		if !e.abandoned {
			asker = e
		}
	}
	if asker == nil {
		return nil, errNobodyToAsk
	}
	return asker, nil
}

// forget takes an exchange off the list: at once if the server has ended it, and otherwise once the server has had time to.
func (s *Server) forget(e *exchange, cancelled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastUse = time.Now()
	if !cancelled {
		delete(s.exchanges, e.token)
		return
	}
	e.abandoned = true
	time.AfterFunc(abandonedTime, background.Safe(func() { s.forget(e, false) }))
}
