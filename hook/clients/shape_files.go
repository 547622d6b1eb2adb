package clients

import (
	"cmp"
	"slices"
	"strings"

	"ssg/engine"
	"ssg/engine/rules"
)

const (
	reads   = "cat get head load open read show tail view"
	lists   = "exists find glob info list ls metadata search stat tree"
	writes  = "create overwrite put save write"
	edits   = "append edit insert modify patch replace update"
	deletes = "delete remove rm rmdir trash unlink"
	moves   = "move mv rename"
	copies  = "copy cp"
	verbs   = reads + " " + lists + " " + writes + " " + edits + " " + deletes + " " + moves + " " + copies + " grep ripgrep mkdir upload attach"

	folders     = "dir dirs directory directories folder folders"
	fileNouns   = folders + " file files"
	fileServers = "desktop file files filesystem fs local"
	// With any other word after its verb, a tool works on something inside a file: delete_lines, create_chart.
	wholeFile = fileNouns + " and binary item items local many multiple new or path paths recursive recursively text tool update"

	fileKeys    = "file files filepath filepaths filename absolutepath relativepath pathinproject targetfile notebookpath"
	pathKeys    = fileKeys + " path paths dir directory dirpath directorypath folder folderpath"
	sourceKeys  = "source sources src from sourcepath srcpath frompath oldpath sourcefile"
	targetKeys  = "destination dest dst to target destinationpath destpath dstpath topath targetpath newpath destinationfile"
	localKeys   = "localpath localfile localfilepath"
	outputKeys  = "outputpath outputfile outpath outfile savepath downloadpath"
	contentKeys = "content contents text data filetext newstring newstr newtext newcontent newsource replacement"

	// The paths of these services, and of a tool with one of these arguments, are not this machine's.
	services = "api azure bitbucket blob box bucket cloud confluence container drive dropbox e2b figma firebase ftp gcs gdrive gitea github " +
		"gitlab http jira nextcloud notion obsidian onedrive pod remote repo repository rest s3 sandbox sftp sharepoint slack ssh vault webdav wiki"
	serviceKeys = hostKeys + " " + boxKeys + " baseurl branch bucket bucketname driveid owner projectid ref repo repoid reponame repository url"
)

// files lists what a tool does to the files of this machine.
func (s shape) files() (parts []engine.Part) {
	add := func(part engine.Part, names []string) {
		for _, part.Path = range names {
			if strings.Contains(part.Path, "://") && !strings.HasPrefix(part.Path, "file:") {
				continue
			}
			parts = append(parts, part)
		}
	}
	verb, whole := s.verb()
	names := s.texts(pathKeys)
	switch {
	case s.name.has("download"):
		add(engine.Part{Target: rules.Write}, s.texts(localKeys+" "+outputKeys))
		return parts
	case among(verb, "upload attach"):
		// Beside its content, a path says where the upload goes.
		if names = s.texts(localKeys + " filepath filepaths paths files"); len(s.keys(contentKeys)) == 0 {
			add(engine.Part{Target: rules.Read}, names)
		}
		return parts
	case s.says(services) || len(s.keys(serviceKeys)) > 0:
		return nil
	}
	add(engine.Part{Target: rules.Write}, s.texts(outputKeys))
	for _, item := range s.items("files edits operations replacements") {
		parts = append(parts, item.files()...)
	}
	if !s.namesFiles(verb) {
		return parts
	}
	part := s.fileUse(verb, whole)
	if part.Like == engine.LikeMove || part.Like == engine.LikeCopy {
		names = append(names, s.texts(sourceKeys)...)
	}
	if part.Target != "" {
		add(part, names)
	}
	return parts
}

// verb returns what a tool says that it does, in an argument or else in its name, and whether to a file as a whole.
func (s shape) verb() (verb string, whole bool) {
	for _, name := range []words{wordsOf(s.text("action operation command")), s.name} {
		if at := slices.IndexFunc(name, func(word string) bool { return among(word, verbs) }); at >= 0 && (len(name) < 3 || slices.Equal(name, s.name)) {
			return name[at], name[at+1:].only(wholeFile)
		}
	}
	return "", false
}

// namesFiles reports whether anything but the word "path" says that a tool works on files.
func (s shape) namesFiles(verb string) bool {
	isLocal := func(name string) bool {
		return slices.ContainsFunc([]string{"~/", "./", "../", "/home/", "/Users/", "file:"}, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	return s.name.has(fileNouns+" editor fs filesystem") || s.server.has(fileServers) || len(s.keys(fileKeys)) > 0 ||
		len(s.name) == 1 && among(verb, "cat edit grep read view write") || slices.ContainsFunc(s.texts(pathKeys+" "+sourceKeys), isLocal)
}

// fileUse is what a verb does to each path. Its target is empty where the verb does not tell.
func (s shape) fileUse(verb string, whole bool) engine.Part {
	part := engine.Part{Target: rules.Write}
	switch {
	case verb == "":
		return engine.Part{}
	case among(verb, "grep ripgrep") || among(verb, "search find") && s.name.has("code content contents text in"):
		return engine.Part{Target: rules.Search, Command: s.text("pattern query regex"), Globs: s.texts("glob include filepattern")}
	case among(verb, lists) || among(verb, reads) && s.name.has(lists+" "+folders) || s.flag("dryrun") && among(verb, deletes+" "+moves+" "+copies):
		return engine.Part{Target: rules.Search, Lists: true}
	case among(verb, reads) || s.flag("dryrun"):
		return engine.Part{Target: rules.Read}
	case verb == "mkdir" || verb == "create" && whole && s.name.has(folders) && !s.name.has("file"):
		part.Like = engine.LikeMkdir
	case whole && among(verb, deletes):
		part.Like = engine.LikeDelete
	case whole && among(verb, moves):
		part.Like, part.To = engine.LikeMove, cmp.Or(s.text(targetKeys), s.text("newname"))
	case whole && among(verb, copies):
		part.Like, part.To = engine.LikeCopy, s.text(targetKeys)
	case among(verb, deletes+" "+moves+" "+copies) && s.name.has(fileNouns):
		return engine.Part{} // As in remove_file_from_index.
	default:
		texts := s.texts(contentKeys)
		for _, item := range s.items("edits") {
			texts = append(texts, item.texts(contentKeys)...)
		}
		part.Content, part.Appends = strings.Join(texts, "\n"), verb == "append" || s.flag("append") || s.text("mode") == "append"
		if !part.Appends && (!whole || among(verb, edits)) {
			part.Target = rules.Edit
		}
	}
	return part
}
