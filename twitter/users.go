package main

import (
	"context"

	"github.com/mcps/mcps/internal/mcp/tool"
	"github.com/mcps/mcps/twitter/internal/x"
)

func (h handlers) userTools() []tool.Tool {
	return []tool.Tool{
		tool.New(spec(tool.Reads, "get_profile", "Get a user's profile, or with no argument your own."), h.profile),
		tool.New(spec(tool.Reads, "get_user_relationships",
			"List a user's followers, or the accounts they follow (yours by default)."), h.relationships),
	}
}

type userArgs struct {
	UserID   string `json:"user_id,omitempty" help:"The user's numeric id"`
	Username string `json:"username,omitempty" help:"The user's @name"`
}

func (h handlers) userID(ctx context.Context, args userArgs) (string, error) {
	who, err := x.ParseWho(args.UserID, args.Username)
	if err != nil {
		return "", err
	}
	return h.x.UserID(ctx, who)
}

type profileResult struct {
	User x.User `json:"user"`
}

func (h handlers) profile(ctx context.Context, args userArgs) (profileResult, error) {
	who, err := x.ParseWho(args.UserID, args.Username)
	if err != nil {
		return profileResult{}, err
	}
	user, err := h.x.User(ctx, who)
	return profileResult{user}, err
}

type relationshipsArgs struct {
	Type string `json:"type" enum:"followers,following" help:"Which list"`
	userPageArgs
}

type usersResult struct {
	Users []x.User `json:"users"`
	pageResult
}

func (h handlers) relationships(ctx context.Context, args relationshipsArgs) (usersResult, error) {
	id, err := h.userID(ctx, args.userArgs)
	if err != nil {
		return usersResult{}, err
	}
	page, err := h.x.Related(ctx, id, args.Type, args.want(x.MaxPage, h.room))
	if err != nil {
		return usersResult{}, err
	}
	return usersResult{page.Items, describePage(page, args.pageArgs, x.MaxPage)}, nil
}
