// Runs at build time: `embed OUT.c FILE...` writes the table of formats/builtin.h, undoing gzip.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static const char *path_below_traces(const char *path)
{
    const char *below =
        strstr(path, "library/") && !strstr(path, "traces/") ? strstr(path, "library/") : path;
    for (const char *at = path; (at = strstr(at, "traces/")); at++)
        below = at + strlen("traces/");
    return below;
}

// One string literal a file: compilers take these far faster than lists of numbers.
static int write_entry(FILE *out, const char *path)
{
    gzFile in = gzopen(path, "rb");
    if (!in)
        return -1;
    fprintf(out, "    {\"%s\", (const unsigned char *)\"", path_below_traces(path));
    size_t length = 0;
    for (int byte; (byte = gzgetc(in)) != EOF;)
        fprintf(out, ++length % 64 ? "\\%03o" : "\\%03o\"\n\"", byte);
    fprintf(out, "\", %zu},\n", length);
    return gzclose(in);
}

int main(int argc, char **argv)
{
    FILE *out = argc > 2 ? fopen(argv[1], "w") : NULL;
    if (!out)
        return EXIT_FAILURE;
    fputs("#include \"formats/builtin.h\"\n\nconst BuiltinFile builtin_files[] = {\n", out);
    for (int i = 2; i < argc; i++) {
        if (write_entry(out, argv[i])) {
            perror(argv[i]);
            return EXIT_FAILURE;
        }
    }
    fprintf(out, "};\nconst size_t builtin_file_count = %d;\n", argc - 2);
    return fclose(out) ? EXIT_FAILURE : EXIT_SUCCESS;
}
