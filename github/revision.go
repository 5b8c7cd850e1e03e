package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// revisionArgs name a repository and, in it, a pull request, a run, a job or a commit.
// The unlisted ones are those of the other tools, which a model may send here too.
type revisionArgs struct {
	URL    string `json:"url,omitempty" help:"owner/repo, or a link to a pull request, commit, run or job"`
	Owner  string `json:"owner,omitempty" is:"unlisted" help:"In place of url"`
	Repo   string `json:"repo,omitempty" is:"unlisted" help:"With owner"`
	Number int    `json:"number,omitempty" alias:"pull_number" is:"unlisted" min:"1" help:"A pull request"`
	Ref    string `json:"ref,omitempty" alias:"branch" help:"Branch, tag or commit"`
}

// A revision is what revisionArgs name. With only a repository it is the default branch.
type revision struct {
	repository
	pull              int
	run, attempt, job int64
	ref               string // a branch, tag or commit, with the history behind it
	commit            string // one commit, or BASE...HEAD
}

func (a revisionArgs) parse(api *url.URL) (r revision, err error) {
	name, number, isShort := strings.Cut(strings.TrimSpace(a.URL), "#")
	switch {
	case name == "" && a.Repo == "":
		return r, errors.New(`give "url": owner/repo, or a link`)
	case name == "":
		r.repository, err = parseRepository(a.Owner, a.Repo)
	case strings.Count(name, "/") != 1:
		r, err = parseRevisionLink(a.URL, api)
	case isShort:
		var t target
		t, err = targetArgs{URL: name + "#" + number}.parse(api)
		r = revision{repository: t.repository, pull: t.number}
	default:
		r.repository, err = parseRepository("", name)
	}
	if err != nil {
		return r, err
	}
	r.pull = cmp.Or(r.pull, a.Number)
	if ref := strings.TrimSpace(a.Ref); ref != "" && ref != r.ref {
		if r != (revision{repository: r.repository}) {
			return r, errors.New(`"ref" goes only with a repository, and the call names something inside one; leave one of them out`)
		}
		r.ref = ref
	}
	return r, cmp.Or(checkRef(r.ref), checkRef(r.commit))
}

func parseRevisionLink(text string, api *url.URL) (revision, error) {
	l, err := parseLink(text, api)
	r := revision{repository: l.repository}
	if err != nil {
		return r, err
	}
	at := func(i int) string {
		if i >= len(l.rest) {
			return ""
		}
		return strings.TrimSuffix(strings.TrimSuffix(l.rest[i], ".diff"), ".patch")
	}
	id := func(i int) int64 {
		n, _ := strconv.ParseInt(at(i), 10, 64) // 0 leaves the link unrecognised
		return max(n, 0)
	}
	switch kind := at(0); {
	case len(l.rest) == 0, len(l.rest) == 1 && (kind == "actions" || kind == "commits"):
		return r, nil
	case kind == "commit":
		r.commit = at(1)
	case kind == "pull" && at(2) == "commits" && at(3) != "":
		r.commit = at(3)
	case kind == "pull", kind == "pulls":
		r.pull = int(id(1))
	case kind == "compare":
		r.commit = strings.Join(l.rest[1:], "/")
	case kind == "tree", kind == "commits":
		r.ref = strings.Join(l.rest[1:], "/")
	case kind == "actions" && at(1) == "runs" && at(3) == "job":
		r.job = id(4)
	case kind == "actions" && at(1) == "runs":
		r.run = id(2)
		if at(3) == "attempts" {
			r.attempt = id(4)
		}
	case kind == "runs":
		r.job = id(1)
	}
	if r == (revision{repository: l.repository}) {
		return r, errors.New(`"url" must lead to a repository, a branch, a pull request, a commit, a run or a job`)
	}
	return r, nil
}

// checkRef refuses what would change the route of a request. Git allows no such name either.
func checkRef(ref string) error {
	leavesPath := func(segment string) bool { return segment == "" || segment == "." || segment == ".." }
	if ref != "" && slices.ContainsFunc(strings.Split(ref, "/"), leavesPath) {
		return fmt.Errorf("%.100q is not the name of a branch, a tag or a commit", ref)
	}
	return nil
}

func (r revision) String() string {
	switch {
	case r.job != 0:
		return fmt.Sprintf("job %d of %s", r.job, r.repository)
	case r.run != 0:
		return fmt.Sprintf("run %d of %s", r.run, r.repository)
	case r.pull != 0:
		return target{r.repository, r.pull}.String()
	}
	return strings.TrimSuffix(r.repository.String()+"@"+cmp.Or(r.commit, r.ref), "@")
}
