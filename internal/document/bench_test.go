package document

import (
	"cmp"
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/mcps/mcps/internal/testing/servetest"
)

// debianPDFs come with the packages that docs/performance.md names.
var debianPDFs = strings.Fields(`
	auctex/tex-ref bash/bash bash/bashref bzip2/manual cvs/cvs-paper cvs/cvsclient gnuplot/gnuplot libtasn1-doc/libtasn1
	libfontconfig-dev/fontconfig-devel octave/liboctave octave/refcard-a4 debian/FAQ/debian-faq.en
	debian-history/docs/project-history.de debian-history/docs/project-history.fr debian-history/docs/project-history.ja
	debian-history/docs/project-history.ko debian-history/docs/project-history.ru
	debian-refcard/refcard-en-a4 debian-refcard/refcard-el-a4 debian-refcard/refcard-ja-a4 debian-refcard/refcard-ko-a4
	debian-refcard/refcard-vi-a4 debian-refcard/refcard-zh_CN-a4
	maint-guide/maint-guide.en maint-guide-ja/maint-guide.ja maint-guide-ru/maint-guide.ru maint-guide-zh-cn/maint-guide.zh-cn
	packaging-tutorial/packaging-tutorial packaging-tutorial/packaging-tutorial.ja packaging-tutorial/packaging-tutorial.zh_TW`)

func debianPDF(b *testing.B, name string) string {
	path := filepath.Join(cmp.Or(os.Getenv("TEST_DEBIAN_DOCS"), "/usr/share/doc"), name+".pdf")
	if content, err := os.ReadFile(path); err == nil {
		return string(content)
	}
	packed, err := os.ReadFile(path + ".gz")
	if err != nil {
		servetest.Missing(b, path)
	}
	unpacked, err := gzip.NewReader(strings.NewReader(string(packed)))
	servetest.Must(b, err)
	content, err := io.ReadAll(unpacked)
	servetest.Must(b, err)
	return string(content)
}

// wordF1 compares two texts as bags of words. In Chinese and Japanese each character is a word.
func wordF1(got, want string) float64 {
	word := regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Latin}\p{Greek}\p{Cyrillic}\p{Hangul}\pN\pM]+`)
	gotWords := word.FindAllString(norm.NFKC.String(got), -1)
	wantWords := word.FindAllString(norm.NFKC.String(want), -1)
	unmatched := map[string]int{}
	for _, w := range wantWords {
		unmatched[w]++
	}
	matched := 0
	for _, w := range gotWords {
		if unmatched[w] > 0 {
			unmatched[w]--
			matched++
		}
	}
	return 2 * float64(matched) / float64(len(gotWords)+len(wantWords))
}

func BenchmarkPDFBesidePdftotext(b *testing.B) {
	pdftotext := servetest.Program(b, "pdftotext")
	var files []string
	for _, name := range debianPDFs {
		files = append(files, debianPDF(b, name))
	}
	mustRead(b, pdfWithPages(says("The engine is compiled before the clock starts.")))
	ours := make([]string, len(files))
	theirs := make([]string, len(files))
	servetest.Beside(b, func() {
		for i, file := range files {
			ours[i] = mustRead(b, file).Markdown
		}
	}, func() {
		for i, file := range files {
			cmd := exec.CommandContext(b.Context(), pdftotext, "-", "-")
			cmd.Stdin = strings.NewReader(file)
			text, err := cmd.Output()
			servetest.Must(b, err)
			theirs[i] = string(text)
		}
	})
	pageMark := regexp.MustCompile(`(?m)^\[Page \d+.*\]$`)
	mean, least := 0.0, 1.0
	for i := range files {
		f1 := wordF1(pageMark.ReplaceAllString(ours[i], ""), theirs[i])
		if f1 < 0.99 {
			b.Logf("%s: %.3f", debianPDFs[i], f1)
		}
		mean += f1 / float64(len(files))
		least = min(least, f1)
	}
	b.ReportMetric(mean, "mean-F1")
	b.ReportMetric(least, "least-F1")
}
