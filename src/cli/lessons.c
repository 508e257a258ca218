#include "base/alloc.h"
#include "base/unicode.h"
#include "cli/command.h"
#include "formats/course.h"

int command_lessons(const Arguments *arguments)
{
    (void)arguments;
    Course course;
    Error error;
    bool is_good = course_read(&course, &error);
    int name_columns = 0;
    for (size_t i = 0; i < course.count; i++)
        name_columns = MAX(name_columns, unicode_columns(course.entries[i].name));
    Buffer list = {0};
    for (size_t i = 0; is_good && i < course.count; i++) {
        unicode_add_padded(&list, course.entries[i].name, name_columns + 2);
        buffer_printf(&list, "%s\n", course.entries[i].lesson->summary);
    }
    course_free(&course);
    return is_good ? command_print(&list) : command_fail(&error);
}
