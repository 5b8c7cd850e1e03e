package repotest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	top, _ := filepath.Glob(root + "/*.md")
	below, _ := filepath.Glob(root + "/*/*.md")
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`)
	for _, page := range append(top, below...) {
		content, _ := os.ReadFile(page)
		for _, found := range link.FindAllStringSubmatch(string(content), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			_, err := os.Stat(target)
			text, _ := os.ReadFile(target)
			anchors := " "
			for _, title := range heading.FindAllStringSubmatch(string(text), -1) {
				anchors += strings.NewReplacer(" ", "-", ",", "", "`", "").Replace(strings.ToLower(title[1])) + " "
			}
			if err != nil || found[2] != "" && !strings.Contains(anchors, " "+found[2]+" ") {
				t.Errorf("%s: %s leads nowhere", page, found[0])
			}
		}
	}
}
