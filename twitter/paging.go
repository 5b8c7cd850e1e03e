package main

import (
	"fmt"

	"github.com/mcps/mcps/internal/text/note"
	"github.com/mcps/mcps/twitter/internal/x"
)

type pageArgs struct {
	MaxResults int    `json:"max_results,omitempty" alias:"limit,count" default:"50" min:"1" help:"Most to return; each is billed"`
	Token      string `json:"pagination_token,omitempty" alias:"next_token" help:"The last reply's next_token"`
}

func (a pageArgs) want(most, room int) x.Want {
	return x.Want{Count: min(a.MaxResults, most), Room: room, Token: a.Token}
}

type pageResult struct {
	Count     int    `json:"count"`
	Truncated bool   `json:"truncated"`
	NextToken string `json:"next_token,omitempty"`
	Note      string `json:"note,omitempty"`
}

func describePage[T any](page x.Page[T], args pageArgs, most int) pageResult {
	var notes []string
	if args.MaxResults > most {
		notes = append(notes, fmt.Sprintf("A call returns at most %d.", most))
	}
	if page.Warnings != "" {
		notes = append(notes, "X also reported: "+page.Warnings)
	}
	return pageResult{len(page.Items), page.Next != "", page.Next, note.Join(notes...)}
}
