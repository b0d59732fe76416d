"""The reader of vk.xml that the generators share."""

import unittest

from vk_registry import Registry, holds


class Conditions(unittest.TestCase):
    def test_operators_apply_from_left_to_right_unless_there_are_parentheses(self):
        for condition, names, expected in [
                ("", "", True), ("A", "B", False), ("A+B", "A", False), ("A+B", "A B", True), ("A,B", "B", True),
                ("A,B+C", "A", False), ("A,(B+C)", "A", True), ("((A,B)+C),D", "B C", True),
                ("((A,B)+C),D", "A B", False), ("(A,B)+(C,D)", "A D", True), ("S::member", "S", False)]:
            with self.subTest(condition=condition, names=names):
                self.assertEqual(holds(condition, names.split()), expected)


class Contents(unittest.TestCase):
    registry = Registry()

    def test_an_alias_leads_to_what_it_names(self):
        self.assertEqual(self.registry.command("vkCmdSetLineStippleEXT").name, "vkCmdSetLineStipple")
        self.assertEqual(self.registry.structure("VkMemoryMapInfoKHR").tag, "VK_STRUCTURE_TYPE_MEMORY_MAP_INFO")

    def test_vulkan_sc_is_left_out(self):
        self.assertNotIn("VK_KHR_object_refresh", self.registry.extensions)
        self.assertEqual([parameter.name for parameter in self.registry.command("vkCreateSwapchainKHR").parameters],
                         ["device", "pCreateInfo", "pAllocator", "pSwapchain"])

    def test_a_newer_extension_looks_like_one_of_the_registry(self):
        structure = self.registry.structure("VkCopyDeviceMemoryInfoKHR")
        self.assertEqual(structure.tag, "VK_STRUCTURE_TYPE_COPY_DEVICE_MEMORY_INFO_KHR")
        self.assertEqual([(member.declaration, member.length) for member in structure.members],
                         [("uint32_t regionCount", ""), ("const VkDeviceMemoryCopyKHR* pRegions", "regionCount")])
        self.assertEqual(self.registry.command("vkCmdBindIndexBuffer3KHR").tasks, ["state"])

    def test_core_formats_are_those_up_to_vulkan_1_4(self):
        names = {item.name for item in self.registry.core_formats}
        self.assertLessEqual({"VK_FORMAT_R8_UNORM", "VK_FORMAT_A8_UNORM"}, names)
        self.assertNotIn("VK_FORMAT_R16G16_SFIXED5_NV", names)


if __name__ == "__main__":
    unittest.main()
