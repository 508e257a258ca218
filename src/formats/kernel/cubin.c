#include "formats/kernel/cubin.h"

#ifdef __APPLE__
// macOS has no <elf.h>, and no CUDA tools that could list a cubin.
bool cubin_detect(const char *bytes, size_t length)
{
    return (void)bytes, (void)length, false;
}

uint64_t cubin_find_symbol(const char *bytes, size_t length, const char *name)
{
    return (void)bytes, (void)length, (void)name, 0;
}
#else
#include <elf.h>
#include <string.h>

// Copies an entry out of a table, as the file promises no alignment. False if it is not all in the file.
static bool read_entry(const char *bytes, size_t length, uint64_t table, uint64_t index, void *entry,
                       size_t size)
{
    return table <= length && index < (length - table) / size &&
           memcpy(entry, bytes + table + index * size, size);
}

bool cubin_detect(const char *bytes, size_t length)
{
    Elf64_Ehdr header;
    return read_entry(bytes, length, 0, 0, &header, sizeof header) &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_CUDA;
}

uint64_t cubin_find_symbol(const char *bytes, size_t length, const char *name)
{
    Elf64_Ehdr header;
    Elf64_Shdr symbols = {0}, names;
    if (!read_entry(bytes, length, 0, 0, &header, sizeof header))
        return 0;
    for (unsigned i = 0; symbols.sh_type != SHT_SYMTAB; i++)
        if (i == header.e_shnum || !read_entry(bytes, length, header.e_shoff, i, &symbols, sizeof symbols))
            return 0;
    if (!read_entry(bytes, length, header.e_shoff, symbols.sh_link, &names, sizeof names))
        return 0;
    size_t name_size = strlen(name) + 1;
    Elf64_Sym symbol;
    for (uint64_t index = 1; index < symbols.sh_size / sizeof symbol &&
                             read_entry(bytes, length, symbols.sh_offset, index, &symbol, sizeof symbol);
         index++) {
        uint64_t at = names.sh_offset + symbol.st_name;
        if (at < length && name_size <= length - at && memcmp(bytes + at, name, name_size) == 0)
            return index;
    }
    return 0;
}
#endif
