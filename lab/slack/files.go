package slack

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// File is a shared file.
type File struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Title   string `json:"title"`
	Content string `json:"content"`
}

// upload is a file between files.getUploadURLExternal and files.completeUploadExternal.
type upload struct {
	File
	length int
}

func (s *Server) beginUpload(args url.Values) reply {
	length, err := strconv.Atoi(args.Get("length"))
	if err != nil || length < 1 || args.Get("filename") == "" {
		return refuse("invalid_arguments", "[ERROR] needs a filename and a length above 0")
	}
	id := "F" + rand.Text()
	s.uploads[id] = &upload{File{ID: id, Name: args.Get("filename")}, length}
	return reply{"file_id": id, "upload_url": s.URL() + "upload/" + id}
}

func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	data, err := uploadedBytes(r)
	accepted := false
	s.update(func() {
		if u := s.uploads[r.PathValue("id")]; err == nil && u != nil && u.length == len(data) {
			u.Content, accepted = string(data), true
		}
	})
	if !accepted {
		http.Error(w, "unknown upload, or not of the length announced", http.StatusBadRequest)
		return
	}
	_, _ = fmt.Fprintf(w, "OK - %d", len(data))
}

// uploadedBytes takes the raw body, or the first part of a multipart one.
func uploadedBytes(r *http.Request) ([]byte, error) {
	if !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return io.ReadAll(r.Body)
	}
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	part, err := parts.NextPart()
	if err != nil {
		return nil, err
	}
	return io.ReadAll(part)
}

func (s *Server) completeUpload(args url.Values) reply {
	var files []File
	if json.Unmarshal([]byte(args.Get("files")), &files) != nil || len(files) != 1 {
		return refuse("invalid_arguments", "[ERROR] the stand-in takes one file at a time")
	}
	u := s.uploads[files[0].ID]
	if u == nil || u.Content == "" {
		return refuse("file_not_found")
	}
	u.Title = cmp.Or(files[0].Title, u.Name)
	if channel := args.Get("channel_id"); channel != "" {
		// Unlike chat.postMessage, this takes the id of a direct conversation, and not that of its user.
		reader := s.directReader(channel)
		if refusal := s.refuseWriting(channel); reader == "" && refusal != nil {
			return refusal
		}
		thread := s.threadOf(channel, args.Get("thread_ts"))
		s.add(&post{content: content{text: args.Get("initial_comment")}, channel: channel, thread: thread, onlyFor: reader, file: &u.File})
	}
	delete(s.uploads, u.ID)
	return reply{"files": []reply{{"id": u.ID, "title": u.Title}}}
}
