package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcps/mcps/internal/testing/servetest"
)

func freePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	servetest.Must(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// startAdmin starts Django's admin, and returns its address and a function that evaluates Python against its database.
func startAdmin(t testing.TB) (site string, query func(string) string) {
	t.Helper()
	python := servetest.Installed(t, "webapps", "bin/python")
	database := filepath.Join(t.TempDir(), "db.sqlite3")
	port := freePort(t)
	startProgram(t, nil, python, "testdata/apps/admin.py", database, "serve", port)
	site = "http://127.0.0.1:" + port
	eventually(t, "Django started", func() bool { return strings.Contains(get(t, site+"/admin/"), "Log in") })
	return site, func(expression string) string {
		out, err := exec.Command(python, "testdata/apps/admin.py", database, "shell", "-v", "0", "-c", "print("+expression+")").Output()
		servetest.Must(t, err)
		return strings.TrimSpace(string(out))
	}
}

// startLab starts JupyterLab on a folder, and returns its address.
func startLab(t testing.TB, folder string) string {
	t.Helper()
	port := freePort(t)
	startProgram(t, nil, servetest.Installed(t, "webapps", "bin/jupyter-lab"), "--allow-root", "--no-browser", "--ip=127.0.0.1",
		"--port="+port, "--IdentityProvider.token=sesame", "--ServerApp.root_dir="+folder,
		"--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	site := "http://127.0.0.1:" + port
	eventually(t, "JupyterLab started", func() bool { return strings.Contains(get(t, site+"/api"), "version") })
	return site
}

// await waits for a text, and reads the whole page.
func (v *visitor) await(text string) {
	v.t.Helper()
	v.do("wait", args{"text": text, "timeout": 120})
	v.do("snapshot", nil)
}

func (v *visitor) checkSizes() {
	v.t.Helper()
	median := slices.Sorted(slices.Values(v.sizes))[len(v.sizes)/2]
	v.t.Logf("the median of %d answers has %d characters", len(v.sizes), median)
	if median >= 1500 {
		v.t.Errorf("the answers are long: %v", v.sizes)
	}
}

func TestJobsInDjangosAdmin(t *testing.T) {
	t.Parallel()
	site, query := startAdmin(t)
	v := visit(t, site, "CUA_BROWSER_TIMEOUT=90s")
	v.open("/admin/")
	v.do("type", args{"fields": []args{
		{"ref": v.ref(`textbox "Username:"`), "text": "admin"}, {"ref": v.ref(`textbox "Password:"`), "text": "sesame"},
	}})
	v.do("click", args{"text": "Log in"})
	v.await("Site administration")

	// Make a group with one permission.
	v.do("click", args{"text": "Groups"})
	v.await("Select group to change")
	v.click(`link "Add group"`)
	v.await("Chosen permissions")
	permission := v.ref(`option "[^"]*Can view user"`)
	v.fill(`textbox "Name:"`, "Auditors")
	v.do("click", args{"ref": permission})
	v.do("click", args{"text": "Choose selected permissions"})
	v.do("click", args{"text": "Save"})
	v.await("added successfully")

	// Find the clerk who is staff, which only a picture in the list says, and put that one in the group.
	v.click(`link "Users"`)
	v.await("Select user to change")
	clerk := find(t, `(clerk\d+) \|.*\| True`, v.do("read", nil))
	v.do("click", args{"text": clerk})
	v.await("Chosen groups")
	group := v.ref(`option "Auditors"`)
	v.fill(`textbox "First name:"`, "Zoë")
	v.do("click", args{"ref": group})
	v.do("click", args{"text": "Choose selected groups"})
	v.do("click", args{"text": "Save"})
	v.await("changed successfully")

	// Delete another by the list's action.
	action, run := v.ref(`combobox "Action:"`), v.ref(`button "Go"`)
	v.click(`checkbox "[^"]*clerk03"`)
	v.do("select", args{"ref": action, "values": "Delete selected users"})
	v.do("click", args{"ref": run})
	v.await("Are you sure")
	v.click(`button "Yes`)
	v.await("Successfully deleted 1")

	stored := query(`*User.objects.filter(groups__name="Auditors").values_list("username", "first_name", "groups__permissions__codename"),
User.objects.count(), User.objects.filter(username="clerk03").exists()`)
	servetest.Equal(t, stored, "('clerk07', 'Zoë', 'view_user') 12 False")
	v.checkSizes()
}

func TestJobsInJupyterLab(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	for i := range 100 {
		fmt.Fprintf(&source, "def rate_%[1]d(price):\n    \"\"\"Größe %[1]d.\"\"\"\n    return price * %[1]d\n\n", i)
	}
	folder := t.TempDir()
	servetest.Must(t, os.WriteFile(filepath.Join(folder, "rates.py"), []byte(source.String()), 0o600))
	saved := func(name string) string {
		text, _ := os.ReadFile(filepath.Join(folder, name))
		return string(text)
	}
	v := visit(t, startLab(t, folder), "CUA_BROWSER_TIMEOUT=90s")
	v.open("/lab?token=sesame")
	v.await("rates.py")
	eventually(t, "the launcher opened", func() bool { return strings.Contains(v.do("snapshot", nil), `button "Text File"`) })
	servetest.Equal(t, strings.Count(v.page, `"New Folder"`), 1)

	// Change one line in the middle of 400.
	eventually(t, "the splash screen went", func() bool {
		return !v.Call(t.Context(), "browser_click", args{"text": "rates.py", "action": "double"}).IsError
	})
	v.await("rate_3(")
	v.shows("only a part of the editor's text: lines 1 to ")
	servetest.Lacks(t, v.page, "rate_50")
	editor := v.ref(`textbox "[^"]*" value="def rate_0`)
	v.Fail("browser_type", args{"ref": editor, "text": "def rate_0(price): pass"}, "nothing was done")
	v.do("type", args{"ref": editor, "old": "    return price * 50\n", "text": "    if price:\n        return 0.5\n"})
	v.do("press", args{"key": "ctrl+s"})
	eventually(t, "the file was saved", func() bool { return strings.Contains(saved("rates.py"), "0.5") })
	want := strings.Replace(source.String(), "return price * 50\n", "if price:\n        return 0.5\n", 1)
	servetest.Equal(t, saved("rates.py"), want)

	// Rename it, by a menu and a dialog.
	v.do("click", args{"text": "File"})
	v.await("Rename Python File")
	v.click(`menuitem "Rename Python File`)
	v.await("New Name")
	v.fill(`textbox "[^"]*" value="rates.py"`, "prices.py")
	v.do("press", args{"key": "Enter"})
	eventually(t, "the file was renamed", func() bool { return saved("prices.py") == want })
	v.checkSizes()
}
