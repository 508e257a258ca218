#include "formats/course.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"
#include "formats/builtin.h"

#include <stdlib.h>
#include <string.h>

static int compare_entries(const void *left, const void *right)
{
    const CourseEntry *a = left, *b = right;
    if (a->lesson->number != b->lesson->number)
        return a->lesson->number < b->lesson->number ? -1 : 1;
    return strcmp(a->name, b->name);
}

bool course_read(Course *course, Error *error)
{
    *course = (Course){0};
    for (size_t i = 0; i < builtin_file_count; i++) {
        const BuiltinFile *file = &builtin_files[i];
        if (!text_ends(file->path, BUILTIN_LESSON_EXTENSION))
            continue;
        char *path = text_format(BUILTIN_PREFIX "%s", file->path);
        Input *input = input_from_memory(path, file->bytes, file->length);
        Lesson *lesson = lesson_read(input, NULL, error);
        input_close(input);
        free(path);
        if (!lesson)
            return false;
        const char *name = path_base_name(file->path);
        ARRAY_PUSH(course->entries, course->count, course->capacity,
                   (CourseEntry){text_copy_n(name, strlen(name) - strlen(BUILTIN_LESSON_EXTENSION)), lesson});
    }
    if (course->count > 1)
        qsort(course->entries, course->count, sizeof *course->entries, compare_entries);
    return true;
}

void course_free(Course *course)
{
    for (size_t i = 0; i < course->count; i++) {
        free(course->entries[i].name);
        lesson_free(course->entries[i].lesson);
    }
    free(course->entries);
    *course = (Course){0};
}
