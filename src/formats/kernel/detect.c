// Tells the kinds of kernel file apart by their content.
#include "base/alloc.h"
#include "base/text.h"
#include "formats/kernel/accelsim.h"
#include "formats/kernel/kernel_file.h"
#include "program/sass/listing_parser.h"

#include <string.h>

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return line + strspn(line, " \t\n");
}

static bool some_line_starts(const char *head, const char *prefix)
{
    for (const char *line = head + strspn(head, " \t\n"); *line; line = next_line(line))
        if (text_starts(line, prefix))
            return true;
    return false;
}

bool sass_detect(const char *head, size_t length)
{
    return listing_detect(head, length);
}

// A sketch's comments start with # or //, and may speak of CUDA.
bool cuda_detect(const char *head, size_t length)
{
    (void)length;
    for (const char *line = head + strspn(head, " \t\n"); *line; line = next_line(line)) {
        size_t code = strcspn(line, text_starts(line, "#define ") ? "\n" : "#\n");
        const char *comment = memmem(line, code, "//", 2);
        if (memmem(line, comment ? (size_t)(comment - line) : code, "__global__", strlen("__global__")))
            return true;
    }
    return some_line_starts(head, "#include <") || some_line_starts(head, "#include \"");
}

bool ptx_detect(const char *head, size_t length)
{
    (void)length;
    return some_line_starts(head, ".version") && some_line_starts(head, ".target");
}

bool binary_detect(const char *head, size_t length)
{
    // ELF, a fat binary and an archive.
    static const char *const SIGNATURES[] = {"\177ELF", "\x50\xed\x55\xba", "!<arch>\n"};
    for (size_t i = 0; i < COUNT_OF(SIGNATURES); i++)
        if (length >= strlen(SIGNATURES[i]) && memcmp(head, SIGNATURES[i], strlen(SIGNATURES[i])) == 0)
            return true;
    return false;
}

bool accelsim_detect(const char *head, size_t length)
{
    (void)length;
    return (some_line_starts(head, "-kernel name") && some_line_starts(head, "-grid dim")) ||
           accelsim_is_list(head);
}
