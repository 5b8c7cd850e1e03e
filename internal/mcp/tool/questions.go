package tool

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mcps/mcps/internal/mcp/jsontree"
	"github.com/mcps/mcps/internal/system/background"
)

const (
	// AnswerTime is how long a person has to answer a question.
	AnswerTime = 10 * time.Minute
	// maxQuestions is for each caller.
	maxQuestions = 1000
)

var errNotAsked = errors.New("the answer is to no open question about this call; it may have come too late. Make the call again")

// OpenQuestions keeps a value for each question until it is answered. An answer
// counts once, and only for the same caller, tool and arguments. The zero value is ready.
type OpenQuestions[T any] struct {
	mu     sync.Mutex
	byID   map[string]openQuestion[T]
	counts map[string]int // by caller
}

type openQuestion[T any] struct {
	call   [sha256.Size]byte
	value  T
	expiry *time.Timer
}

// Add returns the id for a question about the call. If no answer comes in time, expired is called unless it is nil.
func (o *OpenQuestions[T]) Add(call Call, value T, expired func()) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.counts[call.Caller] >= maxQuestions {
		return "", fmt.Errorf("%d questions are waiting for an answer, which is the limit; try again later", maxQuestions)
	}
	if o.byID == nil {
		o.byID = map[string]openQuestion[T]{}
		o.counts = map[string]int{}
	}
	id, caller := rand.Text(), call.Caller
	o.counts[caller]++
	expiry := time.AfterFunc(AnswerTime, background.Safe(func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.byID, id)
		o.counts[caller]--
		if expired != nil {
			expired()
		}
	}))
	o.byID[id] = openQuestion[T]{digest(call), value, expiry}
	return id, nil
}

// Take closes the question that the call answers, and returns its value.
func (o *OpenQuestions[T]) Take(call Call) (value T, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	question, ok := o.byID[call.Answer.ID]
	if !ok || question.call != digest(call) || !question.expiry.Stop() {
		return value, errNotAsked
	}
	delete(o.byID, call.Answer.ID)
	o.counts[call.Caller]--
	return question.value, nil
}

func digest(call Call) [sha256.Size]byte {
	return sha256.Sum256(jsontree.Encode([]any{call.Caller, call.Tool.Name, call.Arguments}))
}
