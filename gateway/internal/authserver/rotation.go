package authserver

import (
	"slices"
	"time"
)

const (
	// repeatTime is how long a refresh token still works after its first use. Calls that meet an expired token together each refresh it.
	repeatTime = 30 * time.Second
	// keptTokens is how many such refreshes can be under way, each with its own pair of tokens.
	keptTokens = 32
	// keptSpent is how many used codes and refresh tokens are still recognised, and taken for a sign of theft.
	keptSpent = 2 * keptTokens
)

// A refreshToken is one that is unused, or whose use may still be repeated.
type refreshToken struct {
	Hash   string    `json:"hash"`
	Issued time.Time `json:"issued"`
	// RepeatUntil is set by its first use.
	RepeatUntil time.Time `json:"repeat_until,omitzero"`
}

func (g *Grant) recent(hash string) *refreshToken {
	if i := slices.IndexFunc(g.Recent, func(t refreshToken) bool { return t.Hash == hash }); i >= 0 {
		return &g.Recent[i]
	}
	return nil
}

func (g *Grant) knowsRefresh(hash string) bool { return g.Refresh == hash || g.recent(hash) != nil }

// isStolen reports whether a code or token has been used before, other than a moment ago.
func (g *Grant) isStolen(hash string, now time.Time) bool {
	t := g.recent(hash)
	return slices.Contains(g.Spent, hash) && (t == nil || now.After(t.RepeatUntil))
}

// spend notes the use of a code or refresh token.
func (g *Grant) spend(hash string, now time.Time) {
	if slices.Contains(g.Spent, hash) {
		return
	}
	g.Spent = append(g.Spent, hash)
	if g.Refresh == hash && g.recent(hash) == nil {
		g.Recent = append(g.Recent, refreshToken{Hash: hash})
	}
	if used := g.recent(hash); used != nil {
		used.RepeatUntil = now.Add(repeatTime)
	}
	// Of the tokens that a repeat gave, the client kept one. The others count as used, so a thief who got one is found out.
	var kept []refreshToken
	for _, t := range g.Recent {
		switch {
		case now.Sub(t.Issued) < repeatTime || now.Before(t.RepeatUntil):
			kept = append(kept, t)
		case t.RepeatUntil.IsZero():
			g.Spent = append(g.Spent, t.Hash)
		}
	}
	g.Recent = kept
	g.Spent = last(g.Spent, keptSpent)
}

// issue notes the hashes of a new pair of tokens.
func (g *Grant) issue(access, refresh string, now time.Time) {
	g.Code = ""
	g.Refresh = refresh
	g.Recent = last(append(g.Recent, refreshToken{Hash: refresh, Issued: now}), keptTokens)
	g.Access = slices.DeleteFunc(g.Access, func(a accessToken) bool { return a.Expires.Before(now) })
	g.Access = last(append(g.Access, accessToken{access, now.Add(accessLifetime)}), keptTokens)
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
