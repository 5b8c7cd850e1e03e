package main

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type repository struct{ owner, name string }

func (r repository) String() string { return r.owner + "/" + r.name }

// parseRepository also takes both names in repo. go-github puts them in a path
// unescaped, so they are held to the characters that GitHub allows.
func parseRepository(owner, repo string) (repository, error) {
	r := repository{strings.TrimPrefix(strings.TrimSpace(owner), "@"), strings.TrimSuffix(strings.TrimSpace(repo), ".git")}
	if first, second, both := strings.Cut(r.name, "/"); both && (r.owner == "" || strings.EqualFold(r.owner, first)) {
		r = repository{first, second}
	}
	if r.owner == "" || r.name == "" {
		return r, errors.New(`both "owner" and "repo" are needed, as in golang and go`)
	}
	if !regexp.MustCompile(`^\w[\w.-]{0,99}/[\w.-]{1,100}$`).MatchString(r.String()) || r.name == "." || r.name == ".." {
		return r, fmt.Errorf(`%.100q is not a repository; "owner" and "repo" hold only letters, digits, ".", "-" and "_"`, r)
	}
	return r, nil
}

// A link is a URL inside a repository.
type link struct {
	repository
	rest []string // the segments after the repository's name, unescaped
}

// parseLink refuses a URL on another GitHub than the one behind api, where the
// same names would mean something else.
func parseLink(text string, api *url.URL) (link, error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return link{}, fmt.Errorf(`"url" is not a URL: %.200q`, text)
	}
	host := strings.TrimPrefix(hostOf(u), "www.")
	raw := host == "raw.githubusercontent.com"
	if raw {
		host = "github.com"
	}
	if !slices.Contains(hostsOf(api), host) {
		return link{}, fmt.Errorf(`"url" is on %.100s, but this server reads %s; the user can change GITHUB_API_URL`, u.Host, api.Host)
	}
	path, _ := strings.CutPrefix(u.Path, api.Path+"repos/")
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	if len(segments) < 2 {
		return link{}, errors.New(`"url" names no repository`)
	}
	l := link{rest: segments[2:]}
	if raw {
		l.rest = append([]string{"raw"}, l.rest...)
	}
	l.repository, err = parseRepository(segments[0], segments[1])
	return l, err
}

func hostOf(u *url.URL) string { return strings.TrimSuffix(strings.ToLower(u.Host), ":443") }

// hostsOf lists the hosts whose links an API serves.
func hostsOf(api *url.URL) []string {
	host := hostOf(api)
	if site, ok := strings.CutPrefix(host, "api."); ok {
		return []string{host, site}
	}
	if strings.HasSuffix(api.Path, "/api/v3/") {
		return []string{host}
	}
	return []string{host, "github.com"} // not an Enterprise address, so a proxy
}

// A target is an issue or a pull request.
type target struct {
	repository
	number int
}

func (t target) String() string { return fmt.Sprintf("%s#%d", t.repository, t.number) }

type targetArgs struct {
	URL    string `json:"url,omitempty" help:"Its link, or owner/repo#number"`
	Owner  string `json:"owner,omitempty" help:"In place of url"`
	Repo   string `json:"repo,omitempty" help:"With owner"`
	Number int    `json:"number,omitempty" alias:"issue_number,pull_number" min:"1" help:"With repo"`
}

func (a targetArgs) parse(api *url.URL) (t target, err error) {
	if a.URL == "" {
		if a.Number == 0 {
			return t, errors.New(`give "url", or "owner", "repo" and "number"`)
		}
		t.number = a.Number
		t.repository, err = parseRepository(a.Owner, a.Repo)
		return t, err
	}
	name, number, short := strings.Cut(strings.TrimSpace(a.URL), "#")
	if short && strings.Count(name, "/") == 1 {
		t.repository, err = parseRepository("", name)
	} else {
		var l link
		l, err = parseLink(a.URL, api)
		t.repository = l.repository
		number = ""
		if len(l.rest) > 1 && slices.Contains([]string{"issues", "pull", "pulls"}, l.rest[0]) {
			number = strings.TrimSuffix(strings.TrimSuffix(l.rest[1], ".diff"), ".patch")
		} else if len(l.rest) == 0 {
			number = strconv.Itoa(a.Number)
		}
	}
	if err != nil {
		return t, err
	}
	t.number, err = strconv.Atoi(number)
	if err != nil || t.number < 1 {
		return t, errors.New(`"url" must lead to an issue or a pull request, as in https://github.com/OWNER/REPO/issues/1`)
	}
	return t, nil
}

// repositoryAt returns the repository that an API address ends in.
func repositoryAt(address string) (repository, bool) {
	segments := strings.Split(address, "/")
	r, err := parseRepository("", strings.Join(segments[max(0, len(segments)-2):], "/"))
	return r, err == nil && strings.Contains(address, "/repos/")
}
